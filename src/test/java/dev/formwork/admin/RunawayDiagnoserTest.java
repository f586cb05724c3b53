package dev.formwork.admin;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;

class RunawayDiagnoserTest {

	private static final String NUMBERS = "{\"type\": \"array\", \"items\": {\"type\": \"integer\"}}";

	private final TestServer server = TestServer.scripted();

	private String diagnose(Script script, String schema, String kind) {
		try (Held held = Held.start(this.server, Request.chat(script).schema(schema))) {
			JsonNode diagnosis = held.awaitRow("/diagnosis/kind", kind).get("diagnosis");
			assertThat(diagnosis.get("advice").asString()).isNotBlank();
			return diagnosis.get("message").asString();
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "\t", "    " })
	void aWhitespaceRun(String blank) {
		Script script = Script.NOISE
			.then((turn) -> List.of("[", "1", ",").forEach((token) -> turn.boost(token, token.equals("1") ? 10 : 20)))
			.preferring(blank)
			.then(Held.slowAfter(250));
		assertThat(diagnose(script, NUMBERS, "whitespace_run")).contains("whitespace");
	}

	@Test
	void repetition() {
		assertThat(diagnose(Held.writing("[" + "7,8,".repeat(15), "7,8,".repeat(200)), NUMBERS, "repetition"))
			.containsPattern("repeated “[78,]{4}”, or nearly that, \\d+ times");
	}

	@Test
	void repetitionThatCountsAsItGoes() {
		String items = IntStream.range(10, 99)
			.mapToObj((i) -> "\"another crate of fresh green apples " + i + "\",")
			.collect(Collectors.joining());
		assertThat(diagnose(Held.writing("[" + items.substring(0, 300), items.substring(300)), "{\"type\": \"array\"}",
				"repetition"))
			.contains("repeated");
	}

	@Test
	void aStringThatDoesNotEnd() {
		Script script = Held.writing("{\"story\":\"" + Held.numbers(330, " "), Held.numbers(200, " "));
		assertThat(diagnose(script, "{\"properties\": {\"story\": {\"type\": \"string\"}}}", "endless_string"))
			.startsWith("The string at /story is still open");
	}

	@Test
	void anArrayThatDoesNotEnd() {
		assertThat(diagnose(Held.writing("[" + Held.numbers(101, ",") + ",", Held.numbers(200, ",")), NUMBERS,
				"endless_array"))
			.containsPattern("The array at the root is still open after 1\\d\\d items");
	}

	@Test
	void fightingTheMaskIsSeenWithNobodyWatching() {
		Script script = Held.writing("\"" + Held.numbers(20, ",") + ",", Held.numbers(70, ",")).preferring("Hello");
		String digits = "{\"type\": \"string\", \"pattern\": \"^[0-9,]+$\"}";
		try (Held held = Held.start(this.server, Request.chat(script).schema(digits))) {
			held.awaitRow("/diagnosis/kind", "fighting_mask");
			JsonNode step = held.detail().at("/choices/0/conflict");
			assertThat(step.at("/wanted/0"))
				.isEqualTo(Request.json("{\"text\": \"Hello\", \"probability\": 1.0, \"allowed\": false}"));
			assertThat(step.at("/allowed/0/text").asString()).matches("[\\d,]+");
		}
	}

	@Test
	void stuckRequestsComeFirst() {
		Request looping = Request.chat(Held.writing("[" + "7,".repeat(30), "7,".repeat(400))).schema(NUMBERS);
		try (Held older = Held.start(this.server, Held.order()); Held stuck = Held.start(this.server, looping)) {
			stuck.awaitRow("/diagnosis/kind", "repetition");
			assertThat(Held.liveIds(this.server)).containsSubsequence(stuck.id(), older.id());
			assertThat(this.server.get("/admin").text()).contains("1 request may be stuck");
		}
	}

	@Test
	void aLongArrayIsNeverCut() {
		for (String array : List.of("[" + Held.numbers(200, ",") + "]", "[" + "7,".repeat(200) + "7]")) {
			Reply reply = this.server.send(Request.chat(Script.says(array)).schema(NUMBERS));
			assertThat(reply.content()).isEqualTo(array);
			assertThat(reply.finishReason()).isEqualTo("stop");
			assertThat(reply.fallbacks()).isEmpty();
		}
	}

	@Test
	void anArrayThatTheSchemaWantsLongerIsNotFlagged() {
		Request request = Request.chat(Held.writing("[" + Held.numbers(110, ",") + ",", Held.numbers(200, ",")))
			.schema("{\"type\": \"array\", \"minItems\": 300, \"items\": {\"type\": \"integer\"}}");
		try (Held held = Held.start(this.server, request)) {
			JsonNode row = Held.soon().until(held::row, (one) -> one.get("pointer").asString("").matches("/1[1-9]\\d"));
			assertThat(row.get("diagnosis").isNull()).as(row.toString()).isTrue();
		}
	}

}

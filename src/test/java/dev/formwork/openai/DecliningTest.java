package dev.formwork.openai;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.openai.ValueTrials.document;
import static dev.formwork.openai.ValueTrials.replies;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static dev.formwork.testing.Script.weighs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/** A model that writes null for an optional key is not made to invent a value. */
class DecliningTest {

	private static final String BOOKING = """
			{"type": "object", "properties": {"guests": {"type": "integer"}, "city": {"type": "string"},
			  "name": {"type": "string"}, "seat": {"enum": ["inside", "in the garden"]}, "note": {"type": ["string", "null"]},
			  "say \\"hi\\"": {"type": "boolean"}, "also": {"type": "array", "items": {"$ref": "#"}}}%s}""";

	private static final String ALL_OPTIONAL = BOOKING.formatted("");

	private final TestServer server = TestServer.scripted();

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"guests":4,"city":null}                           | {"guests":4}
			{"city":null,"guests":4}                           | {"guests":4}
			{"name":"Ada","city":null,"guests":4}              | {"name":"Ada","guests":4}
			{"guests":4,"city":null,"seat":null,"name":"Ada"}  | {"guests":4,"name":"Ada"}
			{"guests":null,"city":null,"also":null}            | {}
			{"note":null,"city":null}                          | {"note":null}
			{"say \\"hi\\"":null,"guests":4}                   | {"guests":4}
			{"also":[{"city":null},{"city":null,"guests":4}]}  | {"also":[{},{"guests":4}]}
			{"city":null,"city":"Oslo"}                        | {"city":"Oslo"}
			""")
	void theMemberIsLeftOut(String written, String expected) {
		for (String whitespace : List.of("flexible", "compact")) {
			assertAllAre(expected, replies("Book it.", written, ALL_OPTIONAL, Script.NOISE,
					(request) -> request.constraint("whitespace", whitespace)));
		}
	}

	@Test
	void theRestKeepsItsLayout() {
		assertAllAre("{\n  \"guests\": 4,\n  \"name\": \"Ada\"\n}", replies("Book it.",
				"{\n  \"city\": null,\n  \"guests\": 4,\n  \"seat\": null,\n  \"name\": \"Ada\",\n  \"also\": null\n}",
				ALL_OPTIONAL));
		assertAllAre("{\"guests\": 4, \"name\": \"Ada\"}",
				replies("Book it.", "{\"guests\": 4, \"seat\": null, \"name\": \"Ada\", \"city\": null}", ALL_OPTIONAL,
						Script.NOISE, (request) -> request.constraint("whitespace", "spaced")));
	}

	private static void assertAllAre(String expected, List<Reply> replies) {
		for (Reply reply : replies) {
			assertThat(document(reply)).as(reply.text()).isEqualTo(expected);
			assertThat(reply.fallbacks()).as(reply.text()).isEmpty();
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "\"required\": [\"city\"]", "\"dependentRequired\": {\"guests\": [\"city\"]}",
			"\"anyOf\": [{\"required\": [\"city\"]}, {\"required\": [\"name\"]}]", "\"minProperties\": 2" })
	void aKeyThatTheObjectNeedsIsStillWritten(String demand) {
		for (Reply reply : replies("Book it.", "{\"guests\":4,\"city\":null}", BOOKING.formatted(", " + demand),
				Script.NOISE, UnaryOperator.identity())) {
			assertThat(reply.valid()).as(reply.text()).isTrue();
			assertThat(reply.fallbackTypes()).doesNotContain("validation_failed", "engine_fault");
			assertThat(json(document(reply)).size()).isGreaterThan(1);
		}
	}

	@Test
	void aModelThatKeepsDecliningOneKeyEndsTheObject() {
		Reply reply = this.server.send(chat(says("{\"guests\":4" + ",\"city\":null".repeat(100))).schema(ALL_OPTIONAL)
			.with("max_tokens", 300));
		assertThat(reply.content()).isEqualTo("{\"guests\":4}");
		assertThat(reply.usage("completion_tokens")).isLessThan(25);
	}

	@ParameterizedTest
	@ValueSource(strings = { "close", "fill" })
	void theDocumentIsValidWhereverTheBudgetEnds(String onBudget) {
		Script script = says("{\"city\":null,\"guests\":4,\"seat\":null,\"name\":\"Ada\",\"also\":null}");
		for (int budget = 6; budget < 40; budget++) {
			Reply reply = this.server.send(chat(script).schema(ALL_OPTIONAL)
				.constraint("on_budget", onBudget)
				.with("max_tokens", budget)
				.streamed(true));
			assertThat(reply.valid()).as(reply.text()).isTrue();
			assertThat(json(reply.content()).propertyNames()).as(reply.text()).isSubsetOf("guests", "name");
		}
	}

	@Test
	void theOtherValuesKeepTheirConfidence() {
		String text = "{\"guests\":%d,\"city\":null,\"name\":\"Ada\"}";
		JsonNode fields = this.server
			.send(chat(weighs(Map.of(text.formatted(4), 0.7, text.formatted(5), 0.3))).schema(ALL_OPTIONAL)
				.constraint("fields", true))
			.report()
			.get("fields");
		assertThat(fields.findValuesAsString("pointer")).containsExactly("/guests", "/name");
		assertThat(fields.at("/0/confidence").doubleValue()).isCloseTo(Math.pow(0.7, 1.5), within(0.01));
		assertThat(fields.at("/1/confidence").doubleValue()).isCloseTo(1, within(0.01));
	}

}

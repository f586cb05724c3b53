package dev.formwork.admin;

import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;

class DecodingEndpointTest {

	private final TestServer server = TestServer.scripted();

	private static JsonNode named(JsonNode reply, String member) {
		return Request.json(reply.asString()).get(member);
	}

	@Test
	void aLiveRequestShowsWhereItIs() {
		try (Held held = Held.start(this.server, Held.order())) {
			JsonNode row = held.awaitRow("/pointer", "/items/1/name");
			assertThat(row.get("phase").asString()).isEqualTo("decoding");
			assertThat(row.get("max_tokens").intValue()).isEqualTo(4096);
			assertThat(row.at("/schema/label").asString()).isEqualTo("Order");
			assertThat(row.get("diagnosis").isNull()).isTrue();
			JsonNode choice = Held.soon()
				.until(() -> held.detail().at("/choices/0"), (one) -> text(one).contains("alert"));
			assertThat(text(choice)).startsWith("{\"items\":[{\"name\":\"é😀\",\"count\":1},{\"name\":\"<img");
			assertThat(choice.get("output").findValuesAsString("origin")).containsOnly("sampled", "forced");
			assertThat(choice.at("/position/containers")).isEqualTo(Request.json("""
					[{"pointer": "", "type": "object", "count": 0, "missing_keys": ["total"]},
					 {"pointer": "/items", "type": "array", "count": 1, "missing_keys": []},
					 {"pointer": "/items/1", "type": "object", "count": 0, "missing_keys": ["count"]}]"""));
			assertThat(choice.at("/position/subschemas/0/pointer").asString())
				.isEqualTo("/properties/items/items/properties/name");
			assertThat(named(choice.at("/position/subschemas/0/text"), "description").asString())
				.isEqualTo("<i>what</i>");
			assertThat(choice.at("/position/allowed_tokens").intValue()).isBetween(300,
					ScriptedModels.TOKENIZER.vocabulary().size() - 1);
		}
	}

	private static String text(JsonNode choice) {
		return String.join("", choice.path("output").findValuesAsString("text"));
	}

	@ParameterizedTest
	@CsvSource({ "false, close", "true, close", "false, cut" })
	void finishGivesTheClientAValidDocument(boolean streamed, String onBudget) {
		try (Held held = Held.start(this.server, Held.order().streamed(streamed).constraint("on_budget", onBudget))) {
			held.awaitRow("/pointer", "/items/1/name");
			assertThat(held.act("finish").status()).isEqualTo(200);
			Reply reply = held.reply().join();
			assertThat(reply.header("x-request-id")).isEqualTo(held.id());
			assertThat(reply.finishReason()).isEqualTo("length");
			assertThat(reply.valid()).isTrue();
			assertThat(reply.content()).endsWith("\",\"count\":0}],\"total\":0}");
			assertThat(reply.fallbacks()).contains("value_filled /items/1/count", "value_filled /total",
					"closed_early /items/1/name");
			JsonNode detail = Held.soon().until(held::detail, (one) -> one.get("phase").asString().equals("finished"));
			assertThat(detail.get("outcome").asString()).isEqualTo("closed_early");
			assertThat(text(detail.at("/choices/0"))).isEqualTo(reply.content());
			assertThat(detail.at("/choices/0/output").findValuesAsString("origin")).endsWith("closing");
			held.act("finish").error(409, "request_finished", "id");
		}
	}

	@Test
	void finishEndsEveryChoiceAndFreeText() {
		try (Held held = Held.start(this.server,
				Request.chat(Held.writing("Hello", Held.numbers(300, " "))).with("n", 2))) {
			held.awaitRow("/phase", "decoding");
			held.act("finish");
			assertThat(held.reply().join().json().findValuesAsString("finish_reason")).containsExactly("length",
					"length");
		}
	}

	@Test
	void finishEndsReasoningWithAnAnswer() {
		Request request = Request.chat(Held.writing("<think>", Held.numbers(300, " ")))
			.model("hermes")
			.with("enable_thinking", true)
			.schema(Held.ORDER);
		try (Held held = Held.start(this.server, request)) {
			held.awaitRow("/phase", "reasoning");
			held.act("finish");
			assertThat(held.reply().join().content()).isEqualTo("{\"items\":[],\"total\":0}");
		}
	}

	@Test
	void finishNeverMakesUpAToolsArguments() {
		Request request = Request
			.chat(Held.writing("{\"name\": \"save\", \"arguments\": {\"story\":\"",
					Held.numbers(300, " ") + "\",\"city\":\"Oslo\"}}"))
			.tool("save", """
					{"type": "object", "required": ["story", "city"],
					 "properties": {"story": {"type": "string"}, "city": {"type": "string"}}}""")
			.with("tool_choice", "required");
		try (Held held = Held.start(this.server, request)) {
			assertThat(held.awaitRow("/pointer", "/story").at("/schema/label").asString()).isEqualTo("{story, city}");
			held.act("finish");
			Reply reply = held.reply().join();
			assertThat(reply.valid()).isTrue();
			assertThat(reply.calls()).singleElement().asString().contains("\"Oslo\"");
			assertThat(reply.fallbackTypes()).containsExactly("closed_early");
		}
	}

	@Test
	void cancelEndsOneRequestWithAnErrorThatIsNotRetried() {
		try (Held other = Held.start(this.server, Held.order()); Held held = Held.start(this.server, Held.order())) {
			held.act("cancel");
			held.reply().join().error(422, "request_cancelled", null);
			assertThat(held.reply().join().header("x-should-retry")).isEqualTo("false");
			assertThat(held.detail().get("outcome").asString()).isEqualTo("cancelled");
			other.awaitRow("/pointer", "/items/1/name");
		}
	}

	@Test
	void everyStepIsProbedOnlyOnRequest() {
		Request request = Request.chat(Held.writing("\"" + Held.numbers(40, " "), Held.numbers(300, "-")))
			.schema("{\"type\": \"string\"}");
		try (Held held = Held.start(this.server, request)) {
			Held.soon().until(() -> held.row().get("tokens").intValue() > 130);
			held.act("watch");
			int from = held.row().get("tokens").intValue() + 2;
			Held.soon().until(() -> held.row().get("tokens").intValue() > from + 5);
			List<Integer> probed = held.detail()
				.at("/choices/0/removed")
				.valueStream()
				.map((step) -> step.get("token").intValue())
				.toList();
			assertThat(probed.stream().filter((token) -> token <= 130)).hasSizeBetween(9, 10);
			assertThat(probed).contains(from, from + 1, from + 2, from + 3, from + 4);
		}
	}

	@Test
	void badActionsAreNamed() {
		assertThat(this.server.post("/actuator/decoding/req_0", "{\"action\": \"stop\"}")
			.error(400, "invalid_value", "action")).contains("finish");
		this.server.post("/actuator/decoding/req_0", "{}").error(400, "invalid_value", "action");
		this.server.post("/actuator/decoding/req_0", "{\"action\": \"finish\"}").error(404, "request_not_found", "id");
		this.server.get("/actuator/decoding/req_0").error(404, "request_not_found", "id");
		assertThat(this.server.post("/actuator/decoding/req_0", "{").status()).isEqualTo(400);
		assertThat(this.server.get("/admin/requests/req_none").status()).isEqualTo(404);
	}

	@Test
	void fallbacksAreFilteredByTypeAndSchema() {
		String filtered = "{\"type\": \"string\", \"title\": \"Filtered\"}";
		Reply reply = this.server
			.send(Request.chat(Script.says("\"" + Held.numbers(50, " "))).schema(filtered).with("max_tokens", 10));
		String id = reply.header("x-request-id");
		String schema = this.server.get("/actuator/decoding/" + id).json().at("/schema/id").asString();
		JsonNode events = this.server.get("/actuator/fallbacks?schema=" + schema).json().get("events");
		assertThat(events.findValuesAsString("request_id")).containsExactly(id);
		assertThat(events.findValuesAsString("type")).containsExactly("closed_early");
		assertThat(this.server.get("/actuator/fallbacks?type=truncated&schema=" + schema).json().get("events"))
			.isEmpty();
		assertThat(this.server.get("/admin/fallbacks?type=closed_early&schema=" + schema).text())
			.contains("/admin/requests/" + id);
		assertThat(this.server.get("/admin/fallbacks?type=truncated&schema=" + schema).text()).doesNotContain(id);
		// The page lists the 200 most used schemas, and other tests share this server.
		for (int hit = 0; hit < 50; hit++) {
			this.server.post("/v1/schemas/check", "{\"schema\": " + filtered + "}");
		}
		assertThat(this.server.get("/admin/schemas").text())
			.containsPattern("(?s)id=\"schema-" + schema + "((?!</tr>).)*>1 of 1<");
	}

	@Test
	void aBodyThatWouldEndTheCommandsInputGetsNoCommand() {
		Request request = Request.chat("\u0A4A\u534F\u4E0A").with("max_tokens", 1);
		Reply reply = this.server.send(this.server.post(request.path(),
				HttpRequest.BodyPublishers.ofString(request.body().toString(), StandardCharsets.UTF_16BE)));
		assertThat(this.server.bean(RequestBoard.class)
			.detail(reply.header("x-request-id"))
			.orElseThrow()
			.curl("http://here", false)).isNull();
	}

	@Test
	void theCurlCommandSendsTheSameBody() throws Exception {
		Request request = Request.chat("it's $(echo a) `b` \\ \"é\"\n!c").with("max_tokens", 1);
		String id = this.server.send(request).header("x-request-id");
		String command = this.server.bean(RequestBoard.class).detail(id).orElseThrow().curl("http://here", false);
		assertThat(Shell.run("curl() { echo \"$1\"; cat; }\n" + command))
			.isEqualTo("http://here/v1/chat/completions\n" + request.body() + "\n");
	}

}

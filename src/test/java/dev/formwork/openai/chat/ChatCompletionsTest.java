package dev.formwork.openai.chat;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class ChatCompletionsTest {

	private final TestServer server = TestServer.scripted();

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void freeTextComesWithItsUsageAndNoReport(boolean streamed) {
		Run run = Run.of(says("Hello world"));
		Reply reply = this.server.send(chat(run.tag()).streamed(streamed));
		assertThat(reply.content()).isEqualTo("Hello world");
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.choice().has("constraint_report")).isFalse();
		assertThat(reply.usage("completion_tokens")).isEqualTo(3);
		assertThat(reply.usage("total_tokens")).isEqualTo(reply.usage("prompt_tokens") + 3).isGreaterThan(20);
		assertThat(reply.text()).contains("\"model\":\"plain\"",
				reply.header("x-request-id").replace("req_", "chatcmpl-"));
	}

	@Test
	void aStreamHasUsageOnlyIfAsked() {
		assertThat(this.server.send(chat(says("Hello")).with("stream", true)).text()).doesNotContain("usage");
	}

	@Test
	void everyRoleAndShapeOfContentReachesThePrompt() {
		Run run = Run.of(says("Hello"));
		Reply reply = this.server.send(chat("").model("hermes")
			.withJson("messages",
					"""
							[{"role": "developer", "content": "Be brief."}, {"role": "system", "content": [{"type": "text", "text": "Be kind."}]},
							 {"role": "user", "name": "ada", "content": [{"type": "text", "text": "One"}, {"type": "text", "text": "%s"}]},
							 {"role": "assistant", "content": null, "reasoning": "hm", "refusal": null,
							  "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "f", "arguments": "{\\"x\\":1}"}}]},
							 {"role": "tool", "tool_call_id": "c1", "content": [{"type": "text", "text": "42"}]},
							 {"role": "assistant"}, {"role": "user", "content": "Go on"}]"""
						.formatted(run.tag())));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(run.prompt()).containsSubsequence("system\nBe brief.\n\nBe kind.<|im_end|>",
				"user\nada: One\n" + run.tag(), "\"name\": \"f\", \"arguments\": {\"x\": 1}", " after hm",
				"tool\n42 for c1", "user\nGo on");
	}

	@Test
	void aTemplateWithNoSystemRoleGetsItsTextInTheFirstUserTurn() {
		Run run = Run.of(says(PARIS));
		assertStopsWith(PARIS, this.server.send(chat(run.tag()).model("no-system").schema(CITY)));
		assertThat(run.prompt()).startsWith("<|im_start|>user").containsSubsequence("\"city\"", run.tag());
	}

	@Test
	void nullsAndUnknownFieldsAreAccepted() {
		Request request = chat(says("Hello"));
		for (var component : ChatRequest.class.getRecordComponents()) {
			String name = component.getName().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
			request = name.equals("messages") ? request : request.withJson(name, "null");
		}
		request = request.with("store", true)
			.with("user", "u")
			.withJson("metadata", "{\"a\": \"b\"}")
			.with("verbosity", "low");
		assertThat(this.server.send(request).content()).isEqualTo("Hello");
	}

	@ParameterizedTest
	@CsvSource({ "max_tokens, 1, Hello, length", "max_completion_tokens, 1, Hello, length",
			"max_tokens, -1, Hello world, stop", "max_tokens, 2000000000, Hello world, stop" })
	void bothSpellingsOfTheBudgetCount(String field, int budget, String content, String reason) {
		Reply reply = this.server.send(chat(says("Hello world")).with(field, budget));
		assertThat(List.of(reply.content(), reply.finishReason())).containsExactly(content, reason);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aStopStringCutsTextEvenAcrossTokens(boolean streamed) {
		Request request = chat(says("Hello world and more")).streamed(streamed);
		Reply reply = this.server.send(request.with("stop", List.of("more", "ld an")));
		assertThat(List.of(reply.content(), reply.finishReason())).containsExactly("Hello wor", "stop");
		assertThat(reply.usage("completion_tokens")).isEqualTo(3);
		assertThat(this.server.send(request.with("stop", "more!")).content()).isEqualTo("Hello world and more");
	}

	@Test
	void aStopStringCutsNeitherJsonNorReasoning() {
		Reply reply = this.server.send(chat(says("<think>Paris, surely</think>" + PARIS)).model("hermes")
			.with("enable_thinking", true)
			.with("stop", List.of("Paris", "\""))
			.schema(CITY));
		assertStopsWith(PARIS, reply);
		assertThat(reply.reasoning()).isEqualTo("Paris, surely");
	}

	@ParameterizedTest
	@CsvSource({ "frequency_penalty, 0, aaaa", "frequency_penalty, 2, aaba", "presence_penalty, 2, aaaa",
			"repetition_penalty, 2, abaa" })
	void penaltiesLowerTokensThatWereWritten(String penalty, int amount, String content) {
		Script script = (turn) -> {
			turn.logits()['a'] = 10;
			turn.logits()['b'] = 7;
		};
		assertThat(this.server.send(chat(script).with("max_tokens", 4).with(penalty, amount)).content())
			.isEqualTo(content);
	}

	@Test
	void presenceCountsOnce() {
		Script script = (turn) -> {
			turn.logits()['a'] = 10;
			turn.logits()['b'] = 9;
		};
		assertThat(this.server.send(chat(script).with("max_tokens", 5).with("presence_penalty", 2)).content())
			.isEqualTo("abaaa");
	}

	@Test
	void minTokensHoldsBackTheEnd() {
		assertThat(this.server.send(chat(says("").preferring("<|im_end|>")).with("min_tokens", 5))
			.usage("completion_tokens")).isEqualTo(6);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void logprobsAreAmongTheAllowedTokensAndSpellTheContent(boolean streamed) {
		Script script = (turn) -> {
			Arrays.fill(turn.logits(), -50);
			turn.logits()['x'] = 9;
			turn.logits()['1'] = (float) Math.log(3);
			turn.logits()['2'] = 0;
		};
		Reply reply = this.server.send(chat(script).schema("""
				{"type": "array", "minItems": 1, "maxItems": 1, "items": {"type": "integer", "enum": [1, 2]}}""")
			.constraint("whitespace", "compact")
			.with("logprobs", true)
			.with("top_logprobs", 2)
			.streamed(streamed));
		JsonNode logprobs = reply.choice().at("/logprobs/content");
		assertThat(logprobs).extracting((entry) -> entry.get("token").asString()).containsExactly("[", "1", "]");
		assertThat(logprobs.at("/0/logprob").doubleValue()).isZero();
		assertThat(Math.exp(logprobs.at("/1/logprob").doubleValue())).isCloseTo(0.75, within(1e-4));
		assertThat(logprobs.at("/1/top_logprobs/1/bytes")).isEqualTo(json("[50]"));
		assertThat(Math.exp(logprobs.at("/1/top_logprobs/1/logprob").doubleValue())).isCloseTo(0.25, within(1e-4));
	}

	@Test
	void logprobsLeaveOutTheReasoning() {
		Reply reply = this.server
			.send(chat(says("<think>\nhm\n</think>\n\nHello😀")).model("hermes").with("logprobs", true));
		assertThat(reply.choice().at("/logprobs/content")).extracting((entry) -> entry.get("bytes").toString())
			.containsExactly("[72,101,108,108,111]", "[240,159]", "[152]", "[128]");
	}

	@Test
	void aSilentStreamIsKeptAlive() {
		Reply reply = this.server.send(chat(says("").slowly(Duration.ofMillis(600))).streamed(true));
		assertThat(reply.text()).contains("\n\n: keep-alive\n\n");
		assertThat(reply.finishReason()).isEqualTo("stop");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			response_format    | {"type": "json_object", "schema": {"const": [5]}}
			response_format    | {"type": "json_schema", "schema": {"const": [5]}}
			json_schema        | {"const": [5]}
			structured_outputs | {"json": {"const": [5]}, "regex": null, "disable_fallback": false}
			structured_outputs | {"json": "{\\"const\\": [5]}"}
			guided_json        | {"const": [5]}
			""")
	void otherServersSpellingsOfASchemaAreEnforced(String field, String value) {
		assertStopsWith("[5]",
				this.server.send(chat(says("[6]")).withJson(field, value).constraint("whitespace", "compact")));
	}

	@Test
	void jsonObjectIsAnyObjectOrArray() {
		Request request = chat(says("{\"any\":[null]}"));
		assertStopsWith("{\"any\":[null]}",
				this.server.send(request.withJson("response_format", "{\"type\": \"json_object\"}")));
		assertStopsWith("{\"any\":[null]}",
				this.server.send(request.withJson("structured_outputs", "{\"json_object\": true}")));
	}

	@ParameterizedTest
	@ValueSource(strings = { "no", "not really", "say \"a\\b\"\n", "é: }" })
	void aChoiceIsWrittenWithoutQuotesOrEscapes(String choice) {
		Request request = chat(says(choice)).with("structured_outputs",
				Map.of("choice", List.of("no", "not really", "say \"a\\b\"\n", "é: }")));
		assertStopsWith(choice, this.server.send(request));
	}

	@Test
	void aRegularExpressionMustMatchTheWholeText() {
		Request request = chat(says("12-\"x\" and more")).with("structured_outputs",
				Map.of("regex", "\\d+-\"[a-z]\"|none"));
		assertStopsWith("12-\"x\"", this.server.send(request));
		Reply cutShort = this.server
			.send(chat(says("abcdefghijklmnop")).with("structured_outputs", Map.of("regex", "[a-z]+"))
				.with("max_tokens", 6));
		assertThat(cutShort.content()).isEqualTo("abcde");
		assertThat(cutShort.fallbacks()).containsExactly("closed_early");
	}

	@ParameterizedTest
	@ValueSource(strings = { "a)|(b", "a)(b", "a)\\", "a)[", "(?i)a)|(b", "a)?(?:" })
	void aRegularExpressionCannotCloseTheGroupAroundIt(String regex) {
		assertThat(this.server.send(chat(says("a and more")).with("guided_regex", regex))
			.error(400, "schema_invalid", "guided_regex")).contains("unmatched )");
	}

	@ParameterizedTest
	@ValueSource(strings = { "a\\Q)|(\\Eb", "[[:alpha:])|(]" })
	void bracketsThatAreTextOnlyToPcreLoseNoAnchor(String regex) {
		Request request = chat(says("aQ and more")).with("guided_regex", regex);
		for (boolean repair : new boolean[] { true, false }) {
			assertThat(this.server.send(request.constraint("repair_schema", repair)).content()).isIn("a)|(b", "a");
		}
	}

	@Test
	void modelsAreListedAndLoadedOnlyAtFirstUse() {
		assertThat(this.server.get("/v1/models").json().at("/data/0/id").asString()).isEqualTo("plain");
		Map<String, String> ids = Map.of("default", "plain", "acme/unused", "acme/unused", "acme%2Funused",
				"acme/unused", "%2Fmodels%2Flocal", "/models/local", "models/local", "/models/local");
		ids.forEach((path, id) -> assertThat(this.server.get("/v1/models/" + path).json().path("id").asString())
			.isEqualTo(id));
		assertThat(this.server.network("acme/unused")).isNull();
		assertThat(this.server.get("/v1/models/gpt-4o").error(404, "model_not_found", "model")).contains("'gpt-4o'");
	}

	@Test
	void swaggerUiDescribesTheRoutes() {
		assertThat(this.server.get("/swagger-ui.html").header("Location")).endsWith("/swagger-ui/index.html");
		assertThat(this.server.get("/swagger-ui/index.html").text()).contains("swagger-ui");
		JsonNode description = this.server.get("/v3/api-docs").json();
		assertThat(description.get("paths").propertyNames()).contains("/v1/chat/completions", "/v1/responses",
				"/v1/models");
		assertThat(description.at("/components/schemas/ChatRequest/properties").propertyNames())
			.contains("response_format", "max_tokens", "constraints");
	}

}

package dev.formwork.openai;

import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class ErrorsTest {

	private static final String CHAT = "/v1/chat/completions";

	private static final String SCHEMA_PARAM = "response_format.json_schema.schema";

	private final TestServer server = TestServer.scripted();

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					messages           | []                                       | messages                           | empty
					messages           | "hi"                                     | messages                           | an array
					messages           | [null]                                   | messages[0]                        | null
					messages           | [{"content": "hi"}]                      | messages[0].role                   | required
					messages           | [{"role": "robot", "content": "hi"}]     | messages[0].role                   | one of: system
					messages           | [{"role": "user"}]                       | messages[0].content                | required
					messages           | [{"role": "user", "content": 5}]         | messages[0].content                | a string
					messages           | [{"role": "user", "content": [{}]}]      | messages[0].content[0].type        | a string
					temperature        | 3                                        | temperature                        | 2
					temperature        | "warm"                                   | temperature                        | a number
					temperature        | "NaN"                                    | temperature                        | must be
					top_p              | -1                                       | top_p                              | 0
					max_tokens         | 0                                        | max_tokens                         | at least 1
					max_tokens         | 99999999999                              | max_tokens                         | out of range
					n                  | 17                                       | n                                  | at most 16
					stop               | [1]                                      | stop                               | strings
					top_logprobs       | 2                                        | top_logprobs                       | logprobs
					logit_bias         | {"the": 1}                               | logit_bias                         | token ids
					logit_bias         | {"5": 101}                               | logit_bias[5]                      | 100
					reasoning_effort   | "some"                                   | reasoning_effort                   | none, minimal
					constraints        | {"on_budget": "pray"}                    | constraints.on_budget              | close, fill, cut
					constraints        | {"white_space": "compact"}               | constraints                        | 'white_space'
					response_format    | {}                                       | response_format.type               | required
					response_format    | {"type": "yaml"}                         | response_format.type               | json_schema
					response_format    | {"type": "json_schema"}                  | response_format.json_schema        | required
					response_format    | {"type": "text", "schema": {}}           | response_format.schema             | not allowed
					response_format    | {"type": "json_object", "json_schema": {"schema": {}}} | response_format.json_schema | only when
					response_format    | {"type": "json_schema", "json_schema": {}}             | response_format.json_schema.schema | a JSON object
					response_format    | {"type": "json_schema", "json_schema": {"schema": []}} | response_format.json_schema.schema | a JSON object
					structured_outputs | {"choice": []}                           | structured_outputs.choice          | one or more
					structured_outputs | {"json": {}, "regex": "a"}               | structured_outputs.regex           | combined
					tool_choice        | "required"                               | tool_choice                        | no tool
					tool_choice        | {"type": "function", "function": {"name": "f"}} | tool_choice                 | 'f'
					tools              | [{"type": "function", "function": {}}]   | tools[0].function.name             | characters
					tools              | [{"name": "f"}, {"name": "f"}]           | tools[1].name                      | repeats
					chat_template_kwargs | {"messages": []}                       | chat_template_kwargs.messages      | server
					""")
	void aBadValueIsNamed(String field, String value, String param, String explanation) {
		Reply reply = this.server.send(chat("hi").withJson(field, value));
		assertThat(reply.error(400, "invalid_value", param)).contains(param, explanation)
			.doesNotContain("java", "dev.formwork");
		assertThat(reply.header("x-should-retry")).isEqualTo("false");
		assertThat(reply.header("x-request-id")).startsWith("req_");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					structured_outputs | {"json": {}, "whitespace_pattern": " "}                    | structured_outputs.whitespace_pattern
					functions          | [{"name": "f"}]                                            | functions
					modalities         | ["text", "audio"]                                          | modalities
					tools              | [{"type": "method", "function": {"name": "f"}}]            | tools[0].type
					messages           | [{"role": "user", "content": [{"type": "image_url"}]}]     | messages[0].content[0].type
					messages           | [{"role": "user", "content": [{"type": "input_audio"}]}]   | messages[0].content[0].type
					""")
	void whatIsNotOfferedIsRefusedAndNeverIgnored(String field, String value, String param) {
		this.server.send(chat("hi").withJson(field, value)).error(400, "unsupported_parameter", param);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					""                                                                     | schema_invalid       | JSON
					{"type": "strin"}                                                      | schema_invalid       | /type
					{"properties": {"a": {"pattern": "(["}}}                               | schema_invalid       | /properties/a/pattern
					{"$ref": "#/$defs/Missing"}                                            | schema_invalid       | #/$defs/Missing
					false                                                                  | schema_unsatisfiable | root
					{"type": "object", "required": ["a"], "properties": {"a": {"enum": []}}}  | schema_unsatisfiable | /properties/a
					{"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#"}}} | schema_unsatisfiable | schema
					""")
	void aBadSchemaIsRefusedBeforeTheStreamBeginsAndHarmsNoOtherRequest(String schema, String code, String place) {
		Request good = chat(says(PARIS).slowly(Duration.ofMillis(10))).schema(CITY).streamed(true);
		CompletableFuture<Reply> running = this.server.sendAsync(good);
		assertThat(this.server.send(good.schema(schema)).error(400, code, SCHEMA_PARAM)).contains(place);
		assertStopsWith(PARIS, running.join());
		assertStopsWith(PARIS, this.server.send(good));
	}

	@ParameterizedTest
	@ValueSource(strings = { "{\"$ref\": \"#\"}", """
			{"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"$ref": "#/$defs/a"}}}""" })
	void aCycleOfReferencesWithNoValueIsRefused(String schema) {
		Reply reply = this.server.send(chat("hi").schema(schema));
		assertThat(reply.status()).isEqualTo(400);
		assertThat(reply.json().at("/error/code").asString()).startsWith("schema_");
	}

	@ParameterizedTest
	@ValueSource(ints = { 300, 50_000 })
	void aSchemaThatNestsTooDeepIsRefused(int depth) {
		String schema = "{\"items\":".repeat(depth) + "{}" + "}".repeat(depth);
		Reply reply = this.server.post(CHAT, chat("hi").schema("true").body().toString().replace("true", schema));
		reply.error(400, "schema_too_complex", SCHEMA_PARAM);
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "null", "[]", "{", "{\"messages\": [}", "{} {}", "model=default" })
	void aMalformedBodyIsA400(String body) {
		assertThat(this.server.post(CHAT, body).error(400, "invalid_json", null)).contains("JSON")
			.doesNotContain("java", "Source", "dev.formwork");
	}

	@Test
	void aBodyMayHaveAByteOrderMarkCrlfOrACharset() {
		Run run = Run.of(says("Hello"));
		String body = chat("é " + run.tag()).body().toPrettyString().replace("\n", "\r\n");
		assertThat(this.server.post(CHAT, "\uFEFF" + body).content()).isEqualTo("Hello");
		Reply latin = this.server
			.send(this.server.post(CHAT, HttpRequest.BodyPublishers.ofString(body, StandardCharsets.ISO_8859_1))
				.setHeader("Content-Type", "application/json; charset=ISO-8859-1"));
		assertThat(latin.content()).isEqualTo("Hello");
		assertThat(run.prompt()).contains("é ");
		Reply mislabelled = this.server
			.send(this.server.post(CHAT, HttpRequest.BodyPublishers.ofString("\uFEFF" + body))
				.setHeader("Content-Type", "application/json; charset=ISO-8859-1"));
		assertThat(mislabelled.content()).isEqualTo("Hello");
		assertThat(run.prompt()).contains("é ");
	}

	@ParameterizedTest
	@ValueSource(strings = { "{\"temperature\": NaN}", "// A note\n{}", "{\"n\": +1}" })
	void aSyntaxErrorDoesNotAskForTheParsersSettings(String body) {
		assertThat(this.server.post(CHAT, body).error(400, "invalid_json", null)).contains("line 1")
			.doesNotContain("Feature", "enable");
	}

	@ParameterizedTest
	@ValueSource(strings = { "abc", "éäö", "日本😀" })
	void aSyntaxErrorsColumnCountsCharacters(String text) {
		String line = "{\"model\": \"" + text + "\" ;";
		for (String start : new String[] { "", "\uFEFF" }) {
			assertThat(this.server.post(CHAT, start + line).error(400, "invalid_json", null))
				.contains("line 1, column 17:");
		}
		String longFirstLine = "{\"user\": \"" + text.repeat(5000) + "\", \"x\":\r\n";
		assertThat(this.server.post(CHAT, longFirstLine + line).error(400, "invalid_json", null))
			.contains("line 2, column 17:");
	}

	@Test
	void aLoneSurrogateCanBeQuotedBack() {
		Reply reply = this.server.post(CHAT, chat("hi").body().toString().replace("default", "\\ud800"));
		reply.error(404, "model_not_found", "model");
	}

	@Test
	void routesMethodsAndMediaTypesFailInTheSameFormat() {
		assertThat(this.server.post("/v1/embeddings", "{}").error(404, "not_found", null)).contains("/v1/embeddings");
		this.server.send(HttpRequest.newBuilder(URI.create(this.server.url("/nothing"))).header("Accept", "text/html"))
			.error(404, "not_found", null);
		this.server.get("/error").error(404, "not_found", null);
		Reply wrongMethod = this.server.get(CHAT);
		wrongMethod.error(405, "method_not_allowed", null);
		assertThat(wrongMethod.header("Allow")).isEqualTo("POST");
		Reply form = this.server.send(this.server.post(CHAT, HttpRequest.BodyPublishers.ofString("{}"))
			.setHeader("Content-Type", "application/x-www-form-urlencoded"));
		assertThat(form.error(415, "unsupported_media_type", null)).contains("Content-Type: application/json");
	}

	@Test
	void anUnknownModelIsToldWhatIsServedAndHowToAddOne() {
		assertThat(this.server.send(chat("hi").model("gpt-4o")).error(404, "model_not_found", "model"))
			.contains("plain", "hermes", "formwork.models");
	}

	@Test
	void aModelThatCannotLoadFailsItsOwnRequests() {
		assertThat(this.server.send(chat("hi").model("broken")).error(503, "model_unavailable", null))
			.contains("its weights are missing");
	}

	@Test
	void aPromptBeyondTheContextGetsBothCounts() {
		assertThat(this.server.send(chat("x".repeat(20_000))).error(400, "context_length_exceeded", "messages"))
			.containsPattern("200\\d\\d tokens")
			.contains(String.valueOf(ScriptedNetwork.CONTEXT));
	}

	@Test
	void aBiasOnATokenThatDoesNotExistIsRefused() {
		this.server.send(chat("hi").with("logit_bias", Map.of("50000", 1)))
			.error(400, "invalid_logit_bias", "logit_bias");
	}

	@Test
	void aTemplatesRefusalIsPassedOn() {
		Request request = chat("").model("no-system")
			.withJson("messages", "[{\"role\": \"assistant\", \"content\": \"hi\"}]");
		assertThat(this.server.send(request).error(400, "invalid_messages", "messages")).contains("no system role");
	}

	@Test
	void aBodyPastTheLimitIsA413WithOrWithoutALength() {
		byte[] body = new byte[(8 << 20) + 1];
		for (var publisher : List.of(HttpRequest.BodyPublishers.ofByteArray(body),
				HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))) {
			assertThat(this.server.send(this.server.post(CHAT, publisher)).error(413, "request_too_large", null))
				.contains("formwork.limits.request-body");
		}
	}

	@Test
	void aBodyOfMillionsOfFaultsIsRefusedForTheFirst() {
		this.server.post(CHAT, "{\"messages\": [" + "{},".repeat(2_000_000) + "{}]}")
			.error(400, "invalid_value", "messages[0].role");
	}

	@Test
	void aSchemaPastItsSizeIsRefused() {
		assertThat(this.server.send(chat("hi").schema("{\"description\": \"" + "x".repeat(2 << 20) + "\"}"))
			.error(400, "schema_too_complex", "response_format.json_schema.schema")).contains("limit is 2097152");
	}

	@Test
	void tooManyToolsAreRefused() {
		List<Map<String, String>> tools = IntStream.range(0, 257).mapToObj((i) -> Map.of("name", "f" + i)).toList();
		assertThat(this.server.send(chat("hi").with("tools", tools)).error(400, "invalid_value", "tools"))
			.contains("256");
	}

}

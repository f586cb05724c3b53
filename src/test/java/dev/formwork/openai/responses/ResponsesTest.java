package dev.formwork.openai.responses;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.DOUBLED;
import static dev.formwork.testing.Samples.IS_DOUBLED;
import static dev.formwork.testing.Samples.NOT_DOUBLED;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class ResponsesTest {

	private static final String TOOLS = "[{\"type\": \"function\", \"name\": \"get\", \"parameters\": " + CITY + "}]";

	private static final Script THINKS_TALKS_AND_CALLS = says(
			"<think>hm</think>Hello\n<tool_call>\n{\"name\": \"get\", \"arguments\": " + PARIS + "}\n</tool_call>");

	private final TestServer server = TestServer.scripted();

	private static Request withFormat(Script script, String schema) {
		return response(script).withJson("text",
				"{\"format\": {\"type\": \"json_schema\", \"name\": \"a\", \"schema\": " + schema + "}}");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void textFormatIsEnforced(boolean streamed) {
		JsonNode response = this.server.send(withFormat(says(PARIS + " and more"), CITY).with("stream", streamed))
			.json();
		assertThat(response.get("status").asString()).isEqualTo("completed");
		assertThat(response.at("/output/0/content/0/text").asString()).isEqualTo(PARIS);
		assertThat(response.at("/text/format/schema")).isEqualTo(json(CITY));
		assertThat(response.at("/constraint_report/valid").booleanValue()).isTrue();
		assertThat(response.at("/usage/output_tokens").intValue())
			.isEqualTo(ScriptedModels.TOKENIZER.encode(PARIS).length);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void reasoningTextAndCallsAreItemsInOrder(boolean streamed) {
		JsonNode output = this.server
			.send(response(THINKS_TALKS_AND_CALLS).model("hermes")
				.withJson("tools", TOOLS)
				.withJson("reasoning", "{\"effort\": \"low\"}")
				.with("stream", streamed))
			.json()
			.get("output");
		assertThat(output).extracting((item) -> item.get("type").asString() + " " + item.get("status").asString())
			.containsExactly("reasoning completed", "message completed", "function_call completed");
		assertThat(Stream.of("/0/content/0/text", "/1/content/0/text", "/2/name", "/2/arguments")
			.map(output::at)
			.map(JsonNode::asString)).containsExactly("hm", "Hello", "get", PARIS);
	}

	@Test
	void aStreamAnnouncesEachItemAndPartBeforeItsDeltas() {
		Reply reply = this.server.send(response(THINKS_TALKS_AND_CALLS).model("hermes")
			.withJson("tools", TOOLS)
			.with("enable_thinking", true)
			.with("stream", true));
		List<String> types = reply.events().stream().map((event) -> event.get("type").asString()).toList();
		assertThat(String.join(" ", types).replace("response.", "")).matches(
				"""
						created in_progress \
						output_item.added content_part.added (reasoning_text.delta )+reasoning_text.done content_part.done output_item.done \
						output_item.added content_part.added (output_text.delta )+output_text.done content_part.done output_item.done \
						output_item.added (function_call_arguments.delta )+function_call_arguments.done output_item.done completed""");
		assertThat(reply.text().lines().filter((line) -> line.startsWith("event: ")).map((line) -> line.substring(7)))
			.isEqualTo(types);
		assertThat(reply.events()).extracting((event) -> event.get("sequence_number").intValue())
			.isEqualTo(IntStream.range(0, types.size()).boxed().toList());
		assertThat(
				reply.events().stream().map((event) -> event.path("delta").asString("")).collect(Collectors.joining()))
			.isEqualTo("hmHello" + PARIS);
		assertThat(reply.events().getFirst().at("/response/output")).isEmpty();
	}

	@Test
	void itemsBecomeTheTurnsOfAConversation() {
		Run run = Run.of(says("Sunny"));
		Reply reply = this.server.send(response(Script.NOISE).model("hermes")
			.with("instructions", "Be brief.")
			.withJson("input",
					"""
							[{"role": "user", "content": [{"type": "input_text", "text": "%s"}]},
							 {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"type": "reasoning_text", "text": "hm"}]},
							 {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wait."}]},
							 {"type": "function_call", "call_id": "c1", "name": "get", "arguments": "{}"},
							 {"type": "function_call", "call_id": "c2", "name": "put", "arguments": "{}"},
							 {"type": "function_call_output", "call_id": "c1", "output": "sun"}]"""
						.formatted(run.tag())));
		assertThat(reply.json().at("/output/0/content/0/text").asString()).isEqualTo("Sunny");
		assertThat(run.prompt()).containsPattern(
				"(?s)system\nBe brief\\..*assistant\nWait\\.[^<]*\"get\"[^<]*\"put\"[^<]* after hm<.*tool\nsun for c1");
	}

	@Test
	void aNamedFunctionIsCalled() {
		JsonNode response = this.server
			.send(response(says("{\"name\": \"get\", \"arguments\": " + PARIS)).withJson("tools", TOOLS)
				.withJson("tool_choice", "{\"type\": \"function\", \"name\": \"get\"}"))
			.json();
		assertThat(response.at("/output/0/arguments").asString()).isEqualTo(PARIS);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aReplyThatTheBudgetEndsIsIncomplete(boolean streamed) {
		Reply reply = this.server
			.send(response(says("Hello world")).with("max_output_tokens", 1).with("stream", streamed));
		assertThat(reply.json().get("status").asString()).isEqualTo("incomplete");
		assertThat(reply.json().at("/incomplete_details/reason").asString()).isEqualTo("max_output_tokens");
		assertThat(reply.json().at("/output/0/status").asString()).isEqualTo("incomplete");
		assertThat(reply.text().contains("event: response.incomplete")).isEqualTo(streamed);
	}

	@Test
	void aDiscardedTryLeavesNoTrace() {
		Script learns = (turn) -> says(turn.prompt().contains("At /a: ") ? IS_DOUBLED : NOT_DOUBLED).rank(turn);
		assertThat(this.server.send(withFormat(learns, DOUBLED)).json().get("output").findValuesAsString("text"))
			.containsExactly(IS_DOUBLED);
	}

	@Test
	void aStreamThatFailsEndsWithAnErrorAndAFailedResponse() {
		Reply reply = this.server.send(withFormat(says(NOT_DOUBLED), DOUBLED).with("stream", true));
		assertThat(reply.events().get(reply.events().size() - 2).get("code").asString()).isEqualTo("output_invalid");
		assertThat(reply.json().get("status").asString()).isEqualTo("failed");
	}

	@Test
	void logprobsCanBeIncluded() {
		JsonNode response = this.server
			.send(response(says("Hello world")).with("include", List.of("message.output_text.logprobs")))
			.json();
		assertThat(response.at("/output/0/content/0/logprobs").findValuesAsString("token")).containsExactly("Hello",
				" world");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			conversation         | "conv_1"                                                  | conversation
			background           | true                                                      | background
			response_format      | {"type": "json_object"}                                   | response_format
			tool_choice          | {"type": "file_search"}                                   | tool_choice.type
			input                | [{"type": "web_search_call"}]                             | input[0].type
			""")
	void whatOnlyOpenAiHostsIsNotOffered(String field, String value, String param) {
		assertThat(this.server.send(response(Script.NOISE).withJson(field, value))
			.error(400, "unsupported_parameter", param)).contains("not offered");
	}

	@Test
	void errorsNameThisRoutesOwnFields() {
		this.server.send(response(Script.NOISE).withJson("input", "null")).error(400, "invalid_value", "input");
		this.server.send(withFormat(Script.NOISE, "{\"type\": 5}")).error(400, "schema_invalid", "text.format.schema");
		this.server.send(withFormat(Script.NOISE, "null")).error(400, "invalid_value", "text.format.schema");
		this.server.send(response(Script.NOISE).with("input", "x".repeat(20_000)))
			.error(400, "context_length_exceeded", "input");
		this.server
			.send(response(Script.NOISE).withJson("input",
					"[{\"role\": \"user\", \"content\": [{\"type\": \"input_image\"}]}]"))
			.error(400, "unsupported_parameter", "input[0].content[0].type");
	}

}

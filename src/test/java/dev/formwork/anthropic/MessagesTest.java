package dev.formwork.anthropic;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Request.message;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.DOUBLED;
import static dev.formwork.testing.Samples.NOT_DOUBLED;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class MessagesTest {

	private static final String TOOLS = "[{\"name\": \"get\", \"input_schema\": " + CITY
			+ "}, {\"name\": \"put\", \"input_schema\": " + CITY + "}]";

	private static final String CALL = "<tool_call>\n{\"name\": \"get\", \"arguments\": " + PARIS + "}\n</tool_call>";

	private final TestServer server = TestServer.scripted();

	private static Request withSchema(Script script, String schema) {
		return message(script).withJson("output_config",
				"{\"format\": {\"type\": \"json_schema\", \"schema\": " + schema + "}}");
	}

	private static Request withTools(Script script) {
		return message(script).model("hermes").withJson("tools", TOOLS);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void theOutputFormatIsEnforcedAndReported(boolean streamed) {
		Reply reply = this.server.send(withSchema(says(PARIS + " and more"), CITY).with("stream", streamed));
		JsonNode message = reply.json();
		assertThat(message.get("content"))
			.isEqualTo(json("[{\"type\": \"text\", \"text\": " + StringNode.valueOf(PARIS) + "}]"));
		assertThat(message.get("stop_reason").asString()).isEqualTo("end_turn");
		assertThat(message.at("/constraint_report/valid").booleanValue()).isTrue();
		assertThat(reply.usage("output_tokens")).isEqualTo(ScriptedModels.TOKENIZER.encode(PARIS).length);
		assertThat(message.get("id").asString().replace("msg_", "req_")).isEqualTo(reply.header("request-id"));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void thinkingTextAndCallsAreBlocksInOrder(boolean streamed) {
		JsonNode message = this.server
			.send(withTools(says("<think>hm</think>Hello\n" + CALL + "\n" + CALL))
				.withJson("thinking", "{\"type\": \"enabled\", \"budget_tokens\": 50}")
				.with("stream", streamed))
			.json();
		assertThat(message.get("content")).extracting((block) -> block.get("type").asString())
			.containsExactly("thinking", "text", "tool_use", "tool_use");
		assertThat(message.at("/content/0/thinking").asString()).isEqualTo("hm");
		assertThat(message.at("/content/0/signature").asString()).isNotEmpty();
		assertThat(message.at("/content/3/input")).isEqualTo(json(PARIS));
		assertThat(message.get("stop_reason").asString()).isEqualTo("tool_use");
	}

	@Test
	void aModelThinksOnlyWhenAskedAndItsThoughtsCanBeOmitted() {
		Request request = message(says("<think>hm</think>Hello")).model("hermes");
		assertThat(this.server.send(request).json().get("content").findValuesAsString("type")).containsExactly("text");
		assertThat(this.server.send(request.withJson("thinking", "{\"type\": \"adaptive\", \"display\": \"omitted\"}"))
			.json()
			.at("/content/0/thinking")
			.stringValue()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"type": "auto"}                                     | get get
			{"type": "any"}                                      | get get
			{"type": "auto", "disable_parallel_tool_use": true}  | get
			{"type": "tool", "name": "put"}                      | put
			{"type": "none"}                                     | ''
			""")
	void eachToolChoiceHolds(String choice, String called) {
		JsonNode content = this.server.send(withTools(says(CALL + "\n" + CALL)).withJson("tool_choice", choice))
			.json()
			.get("content");
		assertThat(String.join(" ", content.findValuesAsString("name"))).isEqualTo(called);
	}

	@Test
	void aHostedToolIsSkippedUnlessItIsForced() {
		Request request = message(says("Hello")).withJson("tools",
				"[{\"type\": \"web_search_20250305\", \"name\": \"web_search\"}]");
		assertThat(this.server.send(request).json().at("/constraint_report/events/0/type").asString())
			.isEqualTo("tool_skipped");
		this.server.send(request.withJson("tool_choice", "{\"type\": \"tool\", \"name\": \"web_search\"}"))
			.error(400, "unsupported_parameter", "tool_choice.name");
	}

	@Test
	void blocksBecomeTheTurnsOfAConversation() {
		Run run = Run.of(says("Sunny"));
		this.server.send(chat(run.tag()).at("/v1/messages")
			.model("hermes")
			.withJson("system",
					"[{\"type\": \"text\", \"text\": \"Be brief.\", \"cache_control\": {\"type\": \"ephemeral\"}}]")
			.then("assistant",
					json("""
							[{"type": "thinking", "thinking": "hm", "signature": "x"}, {"type": "redacted_thinking", "data": "x"},
							 {"type": "text", "text": "Wait."}, {"type": "tool_use", "id": "c1", "name": "get", "input": {"a": 1}},
							 {"type": "tool_use", "id": "c2", "name": "put", "input": {}}]"""))
			.then("user",
					json("""
							[{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "sun"}]},
							 {"type": "tool_result", "tool_use_id": "c2", "content": "full", "is_error": true},
							 {"type": "document", "title": "Notes", "source": {"type": "text", "media_type": "text/plain", "data": "dry"}},
							 {"type": "text", "text": "Well?"}]""")));
		assertThat(run.prompt()).containsPattern(
				"(?s)system\nBe brief\\..*assistant\nWait\\.[^<]*\"get\"[^<]*\"a\": 1[^<]*\"put\"[^<]* after hm<"
						+ ".*tool\nsun for c1.*tool\nError: full for c2.*user\nNotes\ndry\nWell\\?<");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aStopSequenceIsNamed(boolean streamed) {
		JsonNode message = this.server
			.send(message(says("Hello world, END")).with("stop_sequences", List.of("END", "wor"))
				.with("stream", streamed))
			.json();
		assertThat(
				Stream.of("/content/0/text", "/stop_reason", "/stop_sequence").map(message::at).map(JsonNode::asString))
			.containsExactly("Hello ", "stop_sequence", "wor");
	}

	@Test
	void aLastTurnOfTheAssistantIsContinued() {
		assertThat(this.server.send(withSchema(says(PARIS), CITY).then("assistant", "{"))
			.json()
			.at("/content/0/text")
			.asString()).isEqualTo(PARIS.substring(1));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aCallThatIsCutShortHasNoInputAndSaysSo(boolean streamed) {
		Request request = withTools(says(CALL)).constraint("on_budget", "cut").with("stream", streamed);
		int whole = this.server.send(request).usage("output_tokens");
		JsonNode message = IntStream.range(1, whole)
			.mapToObj((budget) -> this.server.send(request.with("max_tokens", budget)).json())
			.filter((reply) -> reply.at("/content/0").has("partial_json"))
			.findFirst()
			.orElseThrow();
		assertThat(message.at("/content/0/input")).isEqualTo(json("{}"));
		assertThat(message.get("stop_reason").asString()).isEqualTo("max_tokens");
		assertThat(message.at("/constraint_report/valid").booleanValue()).isFalse();
	}

	@Test
	void theCountIsThatOfThePromptAndNoTokensOnlyFillsTheCache() {
		Request request = withTools(says("Hello")).with("system", "Be brief. ".repeat(30));
		int count = this.server.send(request.at("/v1/messages/count_tokens")).json().get("input_tokens").intValue();
		Reply first = this.server.send(request.with("max_tokens", 0));
		assertThat(first.json().get("content")).isEmpty();
		Reply second = this.server.send(request);
		assertThat(second.usage("cache_read_input_tokens")).isGreaterThan(count / 2);
		assertThat(List.of(first, second))
			.allMatch((reply) -> reply.usage("input_tokens") + reply.usage("cache_read_input_tokens") == count);
		assertThat(this.server.send(request.with("system", "x".repeat(40_000)).at("/v1/messages/count_tokens"))
			.json()
			.get("input_tokens")
			.intValue()).isGreaterThan(ScriptedNetwork.CONTEXT);
	}

	@Test
	void aSilentStreamSendsPings() {
		assertThat(this.server.send(message(says("Hello").slowly(Duration.ofMillis(400))).with("stream", true)).text())
			.contains("event: ping\n");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					model         | "unknown"                                                  | 404 | model_not_found       | model                       | not_found_error
					messages      | []                                                         | 400 | invalid_value         | messages                    | invalid_request_error
					messages      | [{"role": "tool", "content": "x"}]                         | 400 | invalid_value         | messages[0].role            | invalid_request_error
					messages      | [{"role": "user"}]                                         | 400 | invalid_value         | messages[0].content         | invalid_request_error
					messages      | [{"role": "user", "content": [{"type": "image"}]}]         | 400 | unsupported_parameter | messages[0].content[0].type | invalid_request_error
					messages      | [{"role": "user", "content": [{"type": "tool_use"}]}]      | 400 | invalid_value         | messages[0].content[0].type | invalid_request_error
					stop_sequences| [1]                                                        | 400 | invalid_value         | stop_sequences              | invalid_request_error
					tool_choice   | {"type": "any"}                                            | 400 | invalid_value         | tool_choice                 | invalid_request_error
					tools         | [{"type": "function", "function": {"name": "a"}}]          | 400 | invalid_value         | tools[0]                    | invalid_request_error
					tools         | [{"name": "a", "input_schema": {"type": 5}}]               | 400 | schema_invalid        | tools[0].input_schema       | invalid_request_error
					output_config | {"format": {"type": "json_schema"}}                        | 400 | invalid_value         | output_config.format.schema | invalid_request_error
					""")
	void errorsHaveThisProtocolsShape(String field, String value, int status, String code, String param, String type) {
		Reply reply = this.server.send(message(Script.NOISE).withJson(field, value));
		reply.error(status, code, param);
		assertThat(List.of(reply.json().get("type").asString(), reply.json().at("/error/type").asString()))
			.containsExactly("error", type);
	}

	@Test
	void aStreamThatFailsEndsWithAnErrorEvent() {
		Reply reply = this.server.send(withSchema(says(NOT_DOUBLED), DOUBLED).with("stream", true));
		assertThat(reply.text()).contains("event: error\n").doesNotContain("message_stop");
		assertThat(reply.json().at("/error/text").asString()).isEqualTo(NOT_DOUBLED);
	}

}

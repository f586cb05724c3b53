package dev.formwork.openai.responses;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.openai.OpenAiTools;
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
import tools.jackson.databind.node.ObjectNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Request.message;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Requests in the shapes that Codex 0.177 sends, with texts of our own. */
class CodexTest {

	private static final String EDIT = """
			{"type": "custom", "name": "edit", "description": "Edits a file", "format": {"type": "grammar", "syntax": "lark", "definition": "start: LINE+\\nLINE: /[+-].*\\\\n/"}}""";

	private static final String NOTES = """
			{"type": "namespace", "name": "notes", "description": "The user's notes.", "tools": [{"type": "function", "name": "get", "strict": false, "parameters": %s}]}"""
		.formatted(CITY);

	private static final String TOOLS = """
			[{"type": "function", "name": "get", "strict": false, "parameters": %s}, %s, %s,
			 {"type": "tool_search", "execution": "client", "description": "Finds tools", "parameters": {"type": "object"}},
			 {"type": "web_search", "external_web_access": false, "search_content_types": ["text"]}]"""
		.formatted(CITY, NOTES, EDIT);

	private static final String EDITING = call("edit", "{\"input\": \"+say \\\"hi\\\"\\n\"}");

	private final TestServer server = TestServer.scripted();

	private static String call(String name, String arguments) {
		return "<tool_call>\n{\"name\": \"" + name + "\", \"arguments\": " + arguments + "}\n</tool_call>";
	}

	private static Request turn(Run run, String furtherItems) {
		return response(Script.NOISE).model("hermes")
			.withJson("input",
					"""
							[{"type": "message", "id": "msg_1", "role": "developer", "content": [{"type": "input_text", "text": "You write code."}]},
							 {"type": "message", "id": "msg_2", "role": "user", "content": [{"type": "input_text", "text": "%s"}]} %s]"""
						.formatted(run.tag(), furtherItems))
			.with("stream", true)
			.with("store", false)
			.with("tool_choice", "auto")
			.with("parallel_tool_calls", true)
			.with("include", List.of("reasoning.encrypted_content"))
			.with("prompt_cache_key", "thread")
			.withJson("reasoning", "{\"summary\": \"auto\", \"context\": \"all_turns\"}")
			.withJson("text", "{\"verbosity\": \"low\"}")
			.withJson("client_metadata", "{\"thread_id\": \"thread\"}");
	}

	@Test
	void aCallNamesItsNamespaceAndHostedToolsAreSkipped() {
		Run run = Run.of(says(call("notes.get", PARIS) + "\n" + call("get", PARIS)));
		JsonNode response = this.server.send(turn(run, "").withJson("tools", TOOLS)).json();
		assertThat(response.get("output"))
			.extracting((item) -> item.path("namespace").asString("-") + " " + item.get("name").asString())
			.containsExactly("notes get", "- get");
		assertThat(response.at("/constraint_report/events").findValuesAsString("type"))
			.filteredOn("tool_skipped"::equals)
			.hasSize(2);
		assertThat(run.prompt()).contains("The user's notes.").doesNotContain("web_search", "tool_search");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aCustomToolsInputIsPlainText(boolean streamed) {
		Reply reply = this.server
			.send(turn(Run.of(says(EDITING)), "").withJson("tools", TOOLS).with("stream", streamed));
		assertThat(reply.json().at("/output/0/type").asString()).isEqualTo("custom_tool_call");
		assertThat(reply.json().at("/output/0/input").asString()).isEqualTo("+say \"hi\"\n");
		assertThat(reply.events()
			.stream()
			.filter((event) -> event.get("type").asString().equals("response.custom_tool_call_input.delta"))
			.map((event) -> event.get("delta").asString())
			.collect(Collectors.joining())).isEqualTo(streamed ? "+say \"hi\"\n" : "");
	}

	@Test
	void earlierCallsAreShownAsTheModelWroteThem() {
		Run run = Run.of(says("Hello"));
		this.server.send(turn(run,
				"""
						, {"type": "reasoning", "id": "rs_1", "summary": [], "content": null, "encrypted_content": null},
						  {"type": "custom_tool_call", "id": "ctc_1", "status": "completed", "call_id": "c1", "name": "edit", "input": "+a\\n"},
						  {"type": "custom_tool_call_output", "id": "ctco_1", "call_id": "c1", "output": [{"type": "input_text", "text": "Done"}]},
						  {"type": "function_call", "id": "fc_1", "call_id": "c2", "namespace": "notes", "name": "get", "arguments": "{}"},
						  {"type": "function_call_output", "id": "fco_1", "call_id": "c2", "output": "None"}""")
			.withJson("tools", TOOLS));
		assertThat(run.prompt()).containsSubsequence("\"arguments\": {\"input\": \"+a\\n\"}", "Done for c1",
				"\"name\": \"notes.get\"", "None for c2");
	}

	@Test
	void toolsMayComeAsAnItemInTheDefaultNamespace() {
		JsonNode call = this.server
			.send(turn(Run.of(says(EDITING)),
					"""
							, {"type": "additional_tools", "id": "at_1", "role": "developer", "tools": [{"type": "namespace", "name": "functions", "description": "", "tools": [%s]}]}"""
						.formatted(EDIT)))
			.json()
			.at("/output/0");
		assertThat(Stream.of("type", "namespace", "name").map(call::get).map(JsonNode::asString))
			.containsExactly("custom_tool_call", "functions", "edit");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{"type": "custom", "name": "edit"}                                                                  | edit
					{"type": "function", "name": "get"}                                                                 | get
					{"type": "function", "name": "get", "namespace": "notes"}                                           | notes.get
					{"type": "allowed_tools", "mode": "required", "tools": [{"type": "namespace", "name": "notes"}, {"type": "web_search"}]} | notes.get
					""")
	void eachKindOfToolCanBeChosen(String choice, String name) {
		JsonNode call = this.server
			.send(turn(Run.of(says(EDITING)), "").withJson("tools", TOOLS)
				.withJson("tool_choice", choice)
				.with("max_output_tokens", 80))
			.json()
			.at("/output/0");
		assertThat(OpenAiTools.nameForModel(call.path("namespace").stringValue(null), call.get("name").asString()))
			.isEqualTo(name);
	}

	@Test
	void aHostedToolCannotBeForced() {
		Request request = turn(Run.of(Script.NOISE), "").withJson("tools", "[{\"type\": \"web_search\"}]");
		this.server.send(request.withJson("tool_choice", "{\"type\": \"web_search\"}"))
			.error(400, "unsupported_parameter", "tool_choice.type");
		assertThat(this.server.send(request.with("tool_choice", "required")).error(400, "invalid_value", "tool_choice"))
			.contains("hosted");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void chatHasCustomToolsToo(boolean streamed) {
		Run run = Run.of(says(EDITING));
		ObjectNode earlier = (ObjectNode) json(
				"{\"role\": \"assistant\", \"tool_calls\": [{\"id\": \"c1\", \"type\": \"custom\", \"custom\": {\"name\": \"edit\", \"input\": \"-b\"}}]}");
		Reply reply = this.server.send(chat("").model("hermes")
			.with("messages", List.of(Map.of("role", "user", "content", run.tag()), earlier))
			.withJson("tools", "[{\"type\": \"custom\", \"custom\": {\"name\": \"edit\"}}]")
			.streamed(streamed));
		List<JsonNode> parts = streamed ? reply.events() : List.of(reply.json());
		assertThat(parts.stream()
			.flatMap((part) -> part.findValuesAsString("input").stream())
			.collect(Collectors.joining())).isEqualTo("+say \"hi\"\n");
		assertThat(reply.text()).contains("\"type\":\"custom\"").doesNotContain("\"function\"");
		assertThat(run.prompt()).contains("{\"input\": \"-b\"}");
	}

}

package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import dev.formwork.InstalledTools;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class ToolsTest {

	private static final String OSLO = "{\"city\":\"Oslo\"}";

	private static final String XML_CALL = "<tool_call>\n<function=%s>\n<parameter=city>\n%s\n</parameter>\n</function>\n</tool_call>";

	/**
	 * Each model's way of calling {@code get} for Paris and then {@code get_weather} for
	 * Oslo.
	 */
	private static final Map<String, List<String>> CALLS = Map.ofEntries(
			calls("plain", "{\"name\": \"get\", \"arguments\": " + PARIS + "}",
					"\n{\"name\": \"get_weather\", \"arguments\": " + OSLO + "}", ""),
			calls("hermes", "<tool_call>\n{\"name\": \"get\", \"arguments\": " + PARIS + "}\n</tool_call>",
					"\n<tool_call>\n{\"name\": \"get_weather\", \"arguments\": " + OSLO + "}\n</tool_call>", ""),
			calls("llama", "{\"name\": \"get\", \"parameters\": " + PARIS + "}", "", ""),
			calls("mistral", "[TOOL_CALLS]get[ARGS]" + PARIS, "[TOOL_CALLS]get_weather[ARGS]" + OSLO, ""),
			calls("mistral-list", "[TOOL_CALLS][{\"name\": \"get\", \"arguments\": " + PARIS + "}",
					", {\"name\": \"get_weather\", \"arguments\": " + OSLO + "}", "]"),
			calls("gemma", "<|tool_call>call:get{city:<|\"|>Paris<|\"|>}<tool_call|>",
					"<|tool_call>call:get_weather{city:<|\"|>Oslo<|\"|>}<tool_call|>", ""),
			calls("qwen-xml", XML_CALL.formatted("get", "Paris"), "\n" + XML_CALL.formatted("get_weather", "Oslo"), ""),
			calls("harmony", "<|channel|>commentary to=functions.get <|constrain|>json<|message|>" + PARIS, "", ""),
			calls("granite", "<tool_call>[{\"arguments\": " + PARIS + ", \"name\": \"get\"}",
					", {\"arguments\": " + OSLO + ", \"name\": \"get_weather\"}", "]"),
			calls("lfm", "<|tool_call_start|>[get(city=\"Paris\")", ", get_weather(city='Oslo')", "]<|tool_call_end|>"),
			calls("SmolLM2-1.7B", "<tool_call>[{\"name\": \"get\", \"arguments\": " + PARIS + "}",
					", {\"name\": \"get_weather\", \"arguments\": " + OSLO + "}", "]</tool_call>"));

	static final Set<String> MODELS = CALLS.keySet();

	private final TestServer server = TestServer.scripted();

	private static Request withTools(Script script, String model) {
		return chat(script).model(model).tool("get", CITY).tool("get_weather", CITY);
	}

	private static String oneCall(String model) {
		return CALLS.get(model).getFirst() + CALLS.get(model).getLast();
	}

	private static Map.Entry<String, List<String>> calls(String model, String first, String second, String end) {
		return Map.entry(model, List.of(first, second, end));
	}

	private static String asAnswer(String text, String model) {
		return (model.equals("harmony") ? "<|channel|>final<|message|>" : "") + text;
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void withinAnyBudgetACallIsValidOrReportedAsTruncated(String model) {
		String story = oneCall(model).replace("Paris", "Paris" + " word".repeat(200));
		int whole = 0;
		for (int budget = 1; budget <= 120; budget++) {
			Reply reply = this.server.send(withTools(says(story), model).with("tool_choice", "required")
				.with("max_tokens", budget)
				.streamed(true));
			assertThat(reply.usage("completion_tokens")).isLessThanOrEqualTo(budget);
			assertThat(reply.fallbackTypes()).as(reply.text())
				.containsExactly(reply.valid() ? "closed_early" : "truncated");
			assertThat(reply.valid() || whole == 0).as("a budget of %d after a smaller one sufficed", budget).isTrue();
			if (reply.valid()) {
				assertThat(reply.calls()).singleElement().asString().matches("get \\{\"city\":\"(Paris( word)*)?\"}");
				whole++;
			}
		}
		assertThat(whole).isGreaterThan(40);
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void theModelsOwnFormatBecomesCalls(String model) {
		for (String choice : List.of("auto", "required")) {
			for (boolean streamed : List.of(false, true)) {
				Reply reply = this.server
					.send(withTools(says(String.join("", CALLS.get(model))), model).with("tool_choice", choice)
						.streamed(streamed));
				assertThat(reply.calls()).isEqualTo(CALLS.get(model).get(1).isEmpty() ? List.of("get " + PARIS)
						: List.of("get " + PARIS, "get_weather " + OSLO));
				assertThat(reply.finishReason()).isEqualTo("tool_calls");
				assertThat(reply.content()).isEmpty();
				assertThat(reply.valid()).isTrue();
				assertThat(reply.choice().findValuesAsString("id")).doesNotHaveDuplicates()
					.allMatch((id) -> id.matches("call_\\w{24}"));
			}
		}
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void withoutParallelCallsTheFirstEndsTheReply(String model) {
		Reply reply = this.server
			.send(withTools(says(String.join("", CALLS.get(model))), model).with("parallel_tool_calls", false));
		assertThat(reply.calls()).containsExactly("get " + PARIS);
		assertThat(reply.finishReason()).isEqualTo("tool_calls");
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void underAutoTheModelMayJustTalk(String model) {
		for (String text : List.of("Hello\n\nworld\n", "{\"nam", "{\"named\": 1}")) {
			assertStopsWith(text, this.server.send(withTools(says(asAnswer(text, model)), model).streamed(true)));
		}
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void aForcedCallIsValidWhateverTheModelWants(String model) {
		String parameters = """
				{"type": "object", "required": ["a:b", "list"], "properties": {"a:b": {"enum": ["x\\"y", "\\n"]},
				  "list": {"type": "array", "maxItems": 2, "items": {"type": "object", "required": ["n"],
				    "properties": {"n": {"type": "integer", "minimum": 0, "maximum": 99}, "s": {"type": "string", "maxLength": 9}}}}}}""";
		for (int seed = 0; seed < 8; seed++) {
			Reply reply = this.server.send(withTools(Script.NOISE, model).tool("odd", parameters)
				.with("temperature", 1)
				.with("seed", seed)
				.withJson("tool_choice", "{\"type\": \"function\", \"function\": {\"name\": \"odd\"}}"));
			assertThat(reply.calls()).singleElement().asString().startsWith("odd {");
			assertThat(reply.finishReason()).isEqualTo("tool_calls");
			assertThat(reply.valid()).isTrue();
		}
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void withASchemaTooBothACallAndAnAnswerAreReachable(String model) {
		String person = "{\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}, \"required\": [\"name\"]}";
		assertThat(this.server.send(withTools(says(oneCall(model)), model).schema(person)).calls())
			.containsExactly("get " + PARIS);
		for (String answer : List.of("{\"name\": \"Ada\"}", "{\"name\": \"get\"}")) {
			assertStopsWith(answer,
					this.server.send(withTools(says(asAnswer(answer, model)), model).schema(person).streamed(true)));
		}
	}

	@Test
	void textMayComeBeforeACall() {
		Reply reply = this.server.send(withTools(says("Hello.\n\n" + oneCall("hermes")), "hermes").streamed(true));
		assertThat(reply.content()).isEqualTo("Hello.");
		assertThat(reply.calls()).containsExactly("get " + PARIS);
	}

	@Test
	void onceACallIsOpenItsNameAndArgumentsAreConstrained() {
		Reply reply = this.server
			.send(withTools(says(oneCall("hermes").replace("get", "set").replace("city", "town")), "hermes"));
		assertThat(reply.calls()).singleElement().asString().matches("(?s)get(_weather)? \\{\"city\".*");
		assertThat(reply.valid()).isTrue();
	}

	@Test
	void oneTokenMayCloseTheArgumentsAndTheCall() {
		Script script = says(oneCall("hermes")).then((turn) -> {
			turn.boost("\"}", -100);
			turn.boost("\"", turn.output().endsWith("Paris") ? -100 : 0);
			turn.boost("\"}}", -100);
		});
		assertThat(this.server.send(withTools(script, "hermes")).calls()).containsExactly("get " + PARIS);
	}

	@Test
	void argumentsStreamAsTheyAreWritten() {
		Reply reply = this.server.send(withTools(says(oneCall("hermes")), "hermes").streamed(true));
		assertThat(reply.events())
			.extracting((chunk) -> chunk.at("/choices/0/delta/tool_calls/0/function/arguments").asString(""))
			.containsSubsequence("city", "Paris");
	}

	@Test
	void gemmasNotationBecomesJson() {
		String call = "<|tool_call>call:any{a:[1.5,true,null,<|\"|>say \"a\\b\"\n<|\"|>,{b c:{}}],<|\"|>d:e<|\"|>:[]}<tool_call|>";
		assertThat(this.server.send(chat(says(call)).model("gemma").tool("any", "{}")).calls())
			.containsExactly("any {\"a\":[1.5,true,null,\"say \\\"a\\\\b\\\"\\n\",{\"b c\":{}}],\"d:e\":[]}");
	}

	@Test
	void gemmasArgumentsAreWoundDownInItsNotation() {
		String call = "<|tool_call>call:save{story:<|\"|>" + " word".repeat(99)
				+ "<|\"|>,city:<|\"|>Oslo<|\"|>}<tool_call|>";
		Reply reply = this.server.send(chat(says(call)).model("gemma")
			.with("max_tokens", 50)
			.tool("save",
					"""
							{"properties": {"story": {"type": "string"}, "city": {"type": "string"}}, "required": ["story", "city"]}"""));
		assertThat(reply.calls()).singleElement()
			.asString()
			.matches("save \\{\"story\":\"( word)+\",\"city\":\"Oslo\"}");
		assertThat(reply.fallbacks()).containsExactly("closed_early /story");
	}

	@Test
	void llamaMayOpenACallWithItsPythonTag() {
		assertThat(this.server.send(withTools(says("<|python_tag|>" + oneCall("llama")), "llama")).calls())
			.containsExactly("get " + PARIS);
	}

	@ParameterizedTest
	@ValueSource(strings = { "\"get\", \"parameters\": %s}", "{\"name\": \"get\", \"parameters\": %s}}" })
	void llamaMayEchoTheShapeOfItsTools(String rest) {
		String call = "{\"type\": \"function\", \"function\": " + rest.formatted(PARIS);
		assertThat(this.server.send(withTools(says(call), "llama")).calls()).containsExactly("get " + PARIS);
	}

	@Test
	void gemmaMayWriteItsArgumentsSorted() {
		Reply reply = this.server.send(chat(says("<|tool_call>call:go{from:1,to:2}<tool_call|>")).model("gemma")
			.tool("go", "{\"properties\": {\"to\": {}, \"from\": {}}, \"required\": [\"to\", \"from\"]}"));
		assertThat(reply.calls()).containsExactly("go {\"from\":1,\"to\":2}");
	}

	@Test
	void gemmasEmptyThoughtIsTakenAndDropped() {
		Script script = says("<|channel>thought\n<channel|>Sunny")
			.then((turn) -> turn.boost("?", turn.output().isEmpty() ? 20 : 0));
		Reply reply = this.server.send(withTools(script, "gemma").streamed(true));
		assertStopsWith("Sunny", reply);
		assertThat(reply.reasoning()).isEmpty();
	}

	@Test
	void noneHidesTheToolsAndAllowedToolsNarrowsThem() {
		Run run = Run.of(says(oneCall("plain")));
		Request request = chat(run.tag()).tool("get", CITY).tool("put", CITY).tool("delete", CITY);
		assertThat(this.server.send(request.with("tool_choice", "none")).calls()).isEmpty();
		assertThat(run.prompt()).doesNotContain("delete");
		Reply narrowed = this.server.send(request.withJson("tool_choice", """
				{"type": "allowed_tools", "allowed_tools": {"mode": "required",
				 "tools": [{"type": "function", "function": {"name": "put"}}]}}"""));
		assertThat(narrowed.calls()).containsExactly("put " + PARIS);
	}

	@Test
	void withoutToolsACallMarkerIsText() {
		assertThat(this.server.send(chat(says(oneCall("hermes"))).model("hermes")).content())
			.isEqualTo(oneCall("hermes"));
	}

	@Test
	void aToolNeedNotHaveParameters() {
		for (String tool : List.of("{\"name\": \"now\"}",
				"{\"name\": \"now\", \"parameters\": {\"type\": \"object\", \"properties\": {}}}")) {
			Reply reply = this.server.send(chat(says("{\"name\": \"now\", \"arguments\": {\"zone\": 1}}"))
				.withJson("tools", "[{\"type\": \"function\", \"function\": " + tool + "}]")
				.with("parallel_tool_calls", false));
			assertThat(reply.calls()).containsExactly("now {}");
			assertThat(reply.choice().at("/message/content").isNull()).isTrue();
		}
	}

	@Test
	void aCallThatCannotBeFinishedIsNotBegun() {
		Request request = withTools(says(oneCall("mistral").repeat(50)), "mistral");
		for (int budget = 30; budget < 45; budget++) {
			Reply reply = this.server.send(request.with("max_tokens", budget));
			assertThat(reply.calls()).isNotEmpty().containsOnly("get " + PARIS);
			assertThat(reply.finishReason()).isEqualTo("length");
			assertThat(reply.valid()).isTrue();
		}
	}

	@Test
	void eachToolKeepsItsOwnDefinitions() {
		String schema = "{\"properties\": {\"v\": {\"$ref\": \"#/$defs/V\"}}, \"required\": [\"v\"], \"$defs\": {\"V\": {\"const\": %s}}}";
		Reply reply = this.server
			.send(chat(says("[TOOL_CALLS]a[ARGS]{\"v\":1}[TOOL_CALLS]b[ARGS]{\"v\":2}")).model("mistral")
				.tool("a", schema.formatted(1))
				.tool("b", schema.formatted(2)));
		assertThat(reply.calls()).containsExactly("a {\"v\":1}", "b {\"v\":2}");
	}

	@Test
	void definitionsThatAJavaClientNestedUnderAPropertyAreFound() {
		String schema = """
				{"type": "object", "required": ["order"], "properties": {"order": {"type": "object", "required": ["size"],
				  "$defs": {"Size": {"const": "XL"}}, "properties": {"size": {"$ref": "#/$defs/%s"}}}}}""";
		Request request = chat(says("[TOOL_CALLS]buy[ARGS]{\"order\":{\"size\":\"S\"}}")).model("mistral")
			.with("parallel_tool_calls", false);
		assertThat(this.server.send(request.tool("buy", schema.formatted("Size"))).calls())
			.containsExactly("buy {\"order\":{\"size\":\"XL\"}}");
		assertThat(this.server.send(request.tool("buy", schema.formatted("Colour")))
			.error(400, "schema_invalid", "tools[0].function.parameters")).contains("'buy'", "#/$defs/Colour");
	}

	@Test
	void amongManyToolsAnErrorNamesTheOneAtFault() {
		Request request = chat(says("[TOOL_CALLS]tool31[ARGS]{\"text\":\"Ada\"}")).model("mistral");
		for (int i = 0; i < 32; i++) {
			request = request.tool("tool" + i, """
					{"type": "object", "properties": {"text": {"type": "string", "maxLength": %d},
					 "code": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]+$"}}}""".formatted(65_536 + i));
		}
		assertThat(this.server.send(request).calls()).containsExactly("tool31 {\"text\":\"Ada\"}");
		assertThat(this.server.send(request.tool("bad", "{\"properties\": {\"a\": {\"pattern\": \"(\"}}}"))
			.error(400, "schema_invalid", "tools[32].function.parameters")).contains("'bad'", "/properties/a/pattern");
		assertThat(this.server.send(request.tool("text", "{\"type\": \"string\"}"))
			.error(400, "schema_invalid", "tools[32].function.parameters")).contains("'text'", "object");
	}

	@Test
	void aModelWithNoFormatIsToldOfToolsAndResultsInWords() {
		Run run = Run.of(says("Sunny"));
		assertStopsWith("Sunny", this.server.send(afterCalls(run, 2).tool("get", CITY)));
		assertThat(run.prompt()).containsSubsequence("system", "get", "\"city\"", run.tag(), oneCall("plain"), "user\n",
				"get returned:\nsun 0\n\n", "sun 1\n\nUse this");
	}

	/** The template writes a call for the history, and the grammar must read it back. */
	@ParameterizedTest
	@FieldSource("dev.formwork.testing.ScriptedModels#PUBLISHED_TEMPLATES")
	void aCallAsAPublishedTemplateWritesItIsUnderstood(String template) {
		InstalledTools.require("chat-templates");
		AtomicReference<String> text = new AtomicReference<>("");
		Run run = Run.of((turn) -> says(text.get()).rank(turn));
		String model = ScriptedModels.PUBLISHED + template;
		assertThat(this.server.send(afterCalls(run, 2).model(model).tool("get", CITY)).status()).isEqualTo(200);
		assertThat(run.prompt()).contains("sun 0", "sun 1");
		this.server.send(afterCalls(run, 1).model(model).tool("get", CITY));
		var call = Pattern.compile(
				"(<\\|?tool_call>|\\[TOOL_CALLS]|\\{\"name\": \"get\", \"parameters\"| to=functions).{0,70}Paris[^}]*?(}|</function>)",
				Pattern.DOTALL)
			.matcher(run.prompt().substring(run.prompt().indexOf(run.tag())));
		assertThat(call.find()).as(run.prompt()).isTrue();
		text.set(call.group());
		Reply reply = this.server
			.send(chat(run.tag()).model(model).tool("get", CITY).with("parallel_tool_calls", false));
		assertThat(reply.calls()).singleElement().asString().isEqualToIgnoringWhitespace("get " + PARIS);
	}

	private static Request afterCalls(Run run, int count) {
		List<Map<String, Object>> messages = new ArrayList<>(List.of(Map.of("role", "user", "content", run.tag())));
		messages.add(Map.of("role", "assistant", "tool_calls",
				IntStream.range(0, count)
					.mapToObj((i) -> Map.of("id", "call_" + i, "function", Map.of("name", "get", "arguments", PARIS)))
					.toList()));
		IntStream.range(0, count)
			.forEach((i) -> messages.add(Map.of("role", "tool", "tool_call_id", "call_" + i, "content", "sun " + i)));
		return chat("").with("messages", messages);
	}

}

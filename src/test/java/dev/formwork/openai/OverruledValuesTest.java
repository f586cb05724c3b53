package dev.formwork.openai;

import java.util.List;
import java.util.Map;

import dev.formwork.testing.LogLevels;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static dev.formwork.openai.ValueTrials.document;
import static dev.formwork.openai.ValueTrials.member;
import static dev.formwork.openai.ValueTrials.replies;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Where the schema changes what the model was writing, the reply says so. */
class OverruledValuesTest {

	private static final String AT_MOST_100 = member("{\"type\": \"integer\", \"maximum\": 100}");

	private final TestServer server = TestServer.scripted();

	/** Each {@code value_overruled} event as its pointer, keyword and wanted value. */
	private static List<String> overruled(JsonNode report) {
		return report.get("events")
			.valueStream()
			.filter((event) -> event.get("type").asString().equals("value_overruled"))
			.map((event) -> String.join(" ", event.get("pointer").asString(), event.get("keyword").asString(),
					event.get("wanted").asString()))
			.toList();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					{"type": "integer", "maximum": 100}                          | 250           | /v maximum 250
					{"type": "number", "maximum": 100}                           | 250           | /v maximum 250
					{"anyOf": [{"type": "integer", "maximum": 9}, {"type": "null"}]} | 250       | /v maximum 250
					{"type": "integer", "minimum": 18, "maximum": 130}           | 12            | /v minimum 12
					{"type": "integer", "minimum": 1}                            | -40           | /v minimum -40
					{"type": "integer"}                                          | 7.5           | /v type 7.5
					{"type": "integer"}                                          | 7,5           | /v type 7,5
					{"type": "integer", "multipleOf": 15}                        | 22            | /v multipleOf 22
					{"type": "integer", "maximum": 100}                          | "250"         | /v maximum 250
					{"type": "string", "minLength": 9, "maxLength": 9}           | null          | /v type null
					{"type": "string", "maxLength": 2}                           | "Austria"     | /v maxLength Austria
					{"type": "string", "minLength": 6}                           | "kai"         | /v minLength kai
					{"type": "string", "format": "date"}                         | "25.12.2023"  | /v format 25.12.2023
					{"type": "string", "pattern": "^[a-z ]+$"}                   | "say "hi" ok" | /v pattern say "hi" ok
					{"enum": ["red", "green"]}                                   | "yellow"      | /v enum yellow
					{"enum": ["negative", "positive"]}                           | "negligible"  | /v enum negligible
					{"enum": ["A", "B"]}                                         | "A-"          | /v enum A-
					{"type": "string", "pattern": "^[ -~]{3,9}$"}                | "ab\\u00e9"   | /v pattern abé
					{"const": "France"}                                          | "Finland"     | /v const Finland
					{"type": "array", "maxItems": 2}                             | [1,2,3]       | /v maxItems [1,2,3]
					{"type": "array", "maxItems": 1}                             | ["ab","cd"]   | /v maxItems ["ab","cd"]
					{"type": "array", "maxItems": 1}                             | [{"a":1},{"b":2}] | /v maxItems [{"a":1},{"b":2}]
					{"type": "array", "maxItems": 0}                             | [41]          | /v maxItems [41]
					{"minItems": 2, "maxItems": 2, "type": "array"}              | [true]        | /v minItems [true]
					{"maxItems": 2, "items": {"type": "integer", "maximum": 50}} | [20,75]       | /v/1 maximum 75
					""")
	void aChangedValueIsReportedWithItsKeywordAndWhatWasWanted(String schema, String wanted, String event) {
		for (String whitespace : List.of("flexible", "compact")) {
			for (Reply reply : replies("", "{\"v\":" + wanted + "}", member(schema), Script.NOISE,
					(request) -> request.constraint("whitespace", whitespace))) {
				// An item that minItems adds is noise, and may be overruled in turn.
				assertThat(overruled(reply.report())).as(reply.text())
					.filteredOn((other) -> !(event.contains("minItems") && other.startsWith("/v/1")))
					.containsExactly(event);
				assertThat(reply.report().findValue("probability").doubleValue()).isStrictlyBetween(0.5, 1.001);
				assertThat(reply.finishReason()).isIn("stop", "tool_calls");
				assertThat(reply.valid()).isTrue();
			}
		}
	}

	@Test
	void theModelsOwnExponentStaysWhenItsNextTokenIsDenied() {
		for (Reply reply : replies("", "{\"v\":6.02e23,\"w\":1}", member("{\"type\": \"number\", \"minimum\": 1}"))) {
			assertThat(document(reply)).isEqualTo("{\"v\":6.02e23}");
		}
	}

	@Test
	void anExponentThatOnlyTheBoundNeedsStaysOutOfTheDocument() {
		for (Reply reply : replies("", "{\"v\":87}", member("{\"type\": \"number\", \"maximum\": 10}"))) {
			assertThat(document(reply)).isEqualTo("{\"v\":8.7}");
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"type": "integer"}                    | "25"                 | 25
			{"type": "integer"}                    | {"type":"integer"}   | 25
			{"type": "string"}                     | 600123456            | "600123456"
			{"type": "boolean"}                    | True                 | true
			{"enum": ["in_progress", "done"]}      | "In progress"        | "in_progress"
			{"enum": ["express", "standard"]}      | "Express delivery"   | "express"
			{"type": "string", "format": "date"}   | "Dec 25, 2023"       | "2023-12-25"
			{"type": "array"}                      | "red, blue"          | ["red","blue"]
			""")
	void anotherSpellingOfTheSameValueIsNoEvent(String schema, String wanted, String written) {
		String second = "{\"v\":" + written + "}";
		String first = "{\"v\":" + wanted + "}";
		Script script = (turn) -> {
			says(first.startsWith(turn.output()) ? first : second).rank(turn);
			// Its second choice, at the step where the two part, is the other spelling.
			if (first.startsWith(turn.output()) && second.startsWith(turn.output())) {
				turn.boost(second.substring(turn.output().length(), turn.output().length() + 1), 20);
			}
		};
		Reply reply = this.server.send(chat(script).schema(member(schema)));
		assertThat(reply.content()).isEqualTo(second);
		assertThat(reply.fallbacks()).isEmpty();
	}

	@Test
	void whitespaceAndKeysAreNoEvents() {
		String schema = """
				{"required": ["a", "b"], "properties": {"a": {"const": 1}, "b": {"type": "array", "maxItems": 1}}}""";
		Script spacious = says("{\"a\":1,\"b\":[\"Oslo\"],\"extra\":2}")
			.then((turn) -> turn.boost("\n", turn.output().matches(".*[:,\\[1]") ? 200 : 0));
		Reply reply = this.server.send(chat(spacious).schema(schema).constraint("whitespace", "compact"));
		assertThat(reply.content()).isEqualTo("{\"a\":1,\"b\":[\"Oslo\"]}");
		assertThat(reply.fallbacks()).isEmpty();
	}

	@Test
	void aModelThatIsOfTwoMindsIsNotOverruled() {
		Script torn = says("{\"v\":25}").then((turn) -> {
			if (turn.output().endsWith("25")) {
				turn.logits()[ScriptedModels.TOKENIZER.id("0")] = 100.2f;
				List.of("}", " ").forEach((end) -> turn.logits()[ScriptedModels.TOKENIZER.id(end)] = 100);
			}
		});
		assertThat(this.server.send(chat(torn).schema(AT_MOST_100)).fallbacks()).isEmpty();
	}

	@Test
	void forcedTokensAreJudgedAndStayForced() {
		String label = "a long label that the grammar dictates to its very end";
		String schema = member("{\"const\": \"" + label + "\"}");
		Run agreeing = Run.of(says("{\"v\":\"" + label + "\"}"));
		Reply agreed = this.server.send(chat(agreeing.tag()).schema(schema).constraint("whitespace", "compact"));
		assertThat(agreed.fallbacks()).isEmpty();
		assertThat(agreeing.steps()).isLessThan(agreed.usage("completion_tokens") / 5);
		Reply parted = this.server
			.send(chat(says("{\"v\":\"" + label + "ing\"}")).schema(schema).constraint("whitespace", "compact"));
		assertThat(overruled(parted.report())).containsExactly("/v const " + label + "ing");
	}

	@Test
	void everyNotationAndRouteIsJudged() {
		Reply gemma = this.server
			.send(chat(says("<|tool_call>call:save{v:<|\"|>Austria<|\"|>}<tool_call|>")).model("gemma")
				.tool("save", member("{\"type\": \"string\", \"maxLength\": 2}"))
				.with("parallel_tool_calls", false));
		assertThat(overruled(gemma.report())).containsExactly("/v maxLength Austria");
		Request choice = chat(says("maybe")).with("guided_choice", List.of("yes", "no"));
		assertThat(overruled(this.server.send(choice).report())).containsExactly(" enum maybe");
		Reply response = this.server.send(Request.response(says("{\"v\":250}"))
			.with("text", Map.of("format", Map.of("type", "json_schema", "name", "v", "schema", json(AT_MOST_100)))));
		assertThat(overruled(response.json().get("constraint_report"))).containsExactly("/v maximum 250");
	}

	@Test
	void aScalarThatIsTheWholeAnswerIsJudged() {
		Reply number = this.server.send(chat(says("250")).schema("{\"type\": \"integer\", \"maximum\": 100}"));
		assertThat(number.content()).isEqualTo("25");
		assertThat(overruled(number.report())).containsExactly(" maximum 250");
		for (String wanted : List.of("unknown", "I say no.")) {
			Reply choice = this.server.send(chat(says(wanted)).with("guided_choice", List.of("no")));
			assertThat(overruled(choice.report())).hasSize(wanted.equals("unknown") ? 1 : 0);
		}
	}

	@Test
	void aLineBreakThatThePatternForbidsDoesNotBecomeABackslashAndALetter() {
		for (Reply reply : replies("", "{\"v\":\"one\\ntwo\"}",
				member("{\"type\": \"string\", \"pattern\": \"^.{1,9}$\"}"))) {
			assertThat(overruled(reply.report())).containsExactly("/v pattern one\ntwo");
		}
	}

	@Test
	void eachCallIsJudgedByItsOwnSchema() {
		String call = "<tool_call>\n{\"name\": \"%s\", \"arguments\": {\"v\":250}}\n</tool_call>";
		Reply reply = this.server
			.send(chat(says(call.formatted("any") + "\n" + call.formatted("small"))).model("hermes")
				.tool("any", member("{}"))
				.tool("small", AT_MOST_100)
				.with("max_tokens", 100));
		assertThat(reply.calls()).startsWith("any {\"v\":250}", "small {\"v\":25}");
		assertThat(reply.report().findValuesAsString("detail")).anyMatch((detail) -> detail.startsWith("Tool 'small'"))
			.noneMatch((detail) -> detail.startsWith("Tool 'any'"));
	}

	@Test
	void failingIsA422WithTheTextAndTheReport() {
		for (Reply reply : replies("", "{\"v\":250}", AT_MOST_100, Script.NOISE,
				(request) -> request.constraint("on_conflict", "fail"))) {
			assertThat(reply.error(reply.events().isEmpty() ? 422 : 200, "value_overruled", null)).contains("/v",
					"maximum");
			assertThat(reply.json().at("/error/text").asString()).isEqualTo("{\"v\":25}");
			assertThat(overruled(reply.report())).containsExactly("/v maximum 250");
		}
		assertThat(this.server.send(chat(says("{\"v\":25}")).schema(AT_MOST_100).constraint("on_conflict", "fail"))
			.finishReason()).isEqualTo("stop");
	}

	@Test
	void lookaheadsAreNotBilledAndPastTheirBudgetNoChangeIsMissed() {
		String items = "1.23456789012345678901234567,".repeat(30);
		Script script = (turn) -> {
			int commas = (int) turn.output().chars().filter((c) -> c == ',').count();
			String open = turn.output().substring(Math.max(turn.output().lastIndexOf(',') + 1, 0)).replace("[", "");
			turn.boost(turn.output().isEmpty() ? "[" : items.substring(open.length(), open.length() + 1), 50);
			turn.boost((commas < 29) ? "," : "]", 20);
		};
		Reply reply = this.server
			.send(chat(script).schema("{\"type\": \"array\", \"items\": {\"type\": \"integer\"}}"));
		assertThat(reply.usage("completion_tokens")).isEqualTo(reply.content().length());
		assertThat(overruled(reply.report())).hasSize(30)
			.startsWith("/0 type 1.23456789012345678901234567")
			.anyMatch((event) -> event.endsWith("…"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "batch-size=1", "prefix-cache=false", "prefill-chunk=3", "forced-tokens=false" })
	void theVerdictDoesNotDependOnTheScheduler(String setting) {
		try (TestServer other = TestServer.start(new ScriptedModels(), "formwork.scheduler." + setting)) {
			Reply reply = other.send(chat(says("{\"v\":\"Finland\"}")).schema(member("{\"const\": \"France\"}"))
				.constraint("whitespace", "compact"));
			assertThat(overruled(reply.report())).containsExactly("/v const Finland");
		}
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void theWantedValueReachesTheDashboardButNoLogOrMetric(CapturedOutput log) {
		Reply reply;
		try (var _ = LogLevels.set("dev.formwork", LogLevel.TRACE)) {
			reply = this.server
				.send(chat(says("{\"v\":\"Timbuktu\"}")).schema(member("{\"type\": \"string\", \"maxLength\": 2}")));
		}
		assertThat(this.server.get("/admin/requests/" + reply.header("x-request-id")).text()).contains("Timbuktu");
		assertThat(log.getAll()).contains("value_overruled at \"/v\"").doesNotContain("Timbuktu");
		assertThat(this.server.get("/actuator/prometheus").text()).contains("type=\"value_overruled\"")
			.doesNotContain("Timbuktu");
	}

}

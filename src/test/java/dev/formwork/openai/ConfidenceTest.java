package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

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

import static dev.formwork.openai.ValueTrials.document;
import static dev.formwork.openai.ValueTrials.member;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static dev.formwork.testing.Script.weighs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/**
 * {@code fields} and {@code min_confidence}, on a model whose probabilities are known.
 */
class ConfidenceTest {

	private static final String CITY = member("{\"type\": [\"string\", \"null\"]}");

	private final TestServer server = TestServer.scripted();

	/** As an answer and as a call, blocking and streamed. */
	private List<Reply> replies(Map<String, Double> documents, String schema, UnaryOperator<Request> options) {
		Map<String, Double> calls = documents.keySet()
			.stream()
			.collect(Collectors.toMap(
					(text) -> "<tool_call>\n{\"name\": \"save\", \"arguments\": " + text + "}\n</tool_call>",
					documents::get));
		Request call = chat(weighs(calls)).model("hermes")
			.tool("save", schema)
			.with("tool_choice", "required")
			.with("parallel_tool_calls", false);
		List<Reply> replies = new ArrayList<>();
		for (Request request : List.of(chat(weighs(documents)).schema(schema), call)) {
			for (boolean streamed : List.of(false, true)) {
				replies.add(this.server.send(options.apply(request.constraint("fields", true)).streamed(streamed)));
			}
		}
		return replies;
	}

	private static JsonNode field(Reply reply, String pointer) {
		return reply.report()
			.get("fields")
			.valueStream()
			.filter((field) -> field.get("pointer").asString().equals(pointer))
			.findFirst()
			.orElseThrow(() -> new AssertionError(reply.text()));
	}

	private static void assertConfidence(Reply reply, String pointer, double expected) {
		assertThat(field(reply, pointer).get("confidence").doubleValue()).as(reply.text())
			.isCloseTo(expected, within(0.01));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"type": "string"}           | "Oslo"  | "Paris"     | 0.586
			{"type": "string"}           | "Oslo"  | "Oslo word" | 0.586
			{"type": ["string", "null"]} | "Oslo"  | null        | 0.586
			{"type": ["string", "null"]} | null    | "Oslo"      | 0.7
			{"type": "integer"}          | 25      | 250         | 0.586
			{"type": "integer"}          | 25      | 26          | 0.586
			{"type": "boolean"}          | true    | false       | 0.7
			{"type": "string"}           | "Oslo"  | "oslo"      | 1
			{"type": "integer"}          | 25      | ` 25`       | 1
			""")
	void confidenceIsAValuesProbabilityInAnySpellingAndLessIfItIsFreelyWorded(String schema, String first,
			String second, double expected) {
		Map<String, Double> texts = Map.of("{\"v\":\n" + first + "}", 0.7, "{\"v\":\n" + second + "}", 0.3);
		for (Reply reply : replies(texts, member(schema), UnaryOperator.identity())) {
			assertThat(json(document(reply)).get("v")).isEqualTo(json(first));
			assertConfidence(reply, "/v", expected);
			assertThat(field(reply, "/v").has("call")).isEqualTo(!reply.calls().isEmpty());
		}
	}

	/** Most tokenizers join a space to null, and to no digit. */
	@Test
	void aLoneSpaceCountsAgainstNull() {
		Script script = (turn) -> (turn.output().equals("{\"v\":")
				? weighs(Map.of("{\"v\":null", 0.6, "{\"v\": 4", 0.4)) : says("{\"v\":null}"))
			.rank(turn);
		assertConfidence(
				this.server.send(
						chat(script).schema(member("{\"type\": [\"integer\", \"null\"]}")).constraint("fields", true)),
				"/v", 0.6);
	}

	@Test
	void whatTheMaskRemovesCountsAgainstAValue() {
		Map<String, Double> texts = Map.of("{\"v\": 25}", 0.3, "{\"v\": 250}", 0.7);
		for (Reply reply : replies(texts, member("{\"type\": \"integer\", \"maximum\": 100}"),
				UnaryOperator.identity())) {
			assertConfidence(reply, "/v", 0.164);
		}
	}

	@Test
	void aForcedValueIsJudgedToo() {
		Map<String, Double> texts = Map.of("{\"v\": \"Oslo\"}", 0.2, "{\"v\": \"Paris\"}", 0.8);
		for (Reply reply : replies(texts, member("{\"const\": \"Oslo\"}"), UnaryOperator.identity())) {
			assertConfidence(reply, "/v", 0.2);
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"type": "boolean"}         | true   | false
			{"enum": ["Paris", "Oslo"]} | "Oslo" | "Paris"
			{"enum": [3, 4]}            | 4      | 3
			{"enum": ["Oslo", null]}    | "Oslo" | null
			""")
	void listedValuesHaveAlternatives(String schema, String first, String second) {
		Map<String, Double> texts = Map.of("{\"v\":\n" + first + "}", 0.75, "{\"v\":\n" + second + "}", 0.25);
		for (Reply reply : replies(texts, member(schema), (request) -> request.constraint("labels", "sampled"))) {
			assertThat(field(reply, "/v").get("alternatives")).as(reply.text())
				.isEqualTo(json("""
						[{"value": %s, "probability": 0.75}, {"value": %s, "probability": 0.25}]""".formatted(first,
						second)));
		}
	}

	@Test
	void everyScalarHasAnEntryUnderItsPointer() {
		String text = "{\"a/b~\": [1, {\"\": \"x\\\"y\"}, [], null], \"é\": -2.5e3, \"c\": \"\"}";
		for (Reply reply : replies(Map.of(text, 1.0), "{\"type\": \"object\", \"additionalProperties\": true}",
				UnaryOperator.identity())) {
			assertThat(reply.report().get("fields").findValuesAsString("pointer")).containsExactly("/a~1b~0/0",
					"/a~1b~0/1/", "/a~1b~0/3", "/é", "/c");
			assertThat(reply.report().findValues("confidence")).allMatch((value) -> value.doubleValue(0) > 0.99);
		}
	}

	@Test
	void eachCallHasItsIndex() {
		String call = "<tool_call>\n{\"name\": \"save\", \"arguments\": {\"v\": \"%s\"}}\n</tool_call>";
		String first = call.formatted("Ada") + "\n";
		Reply reply = this.server
			.send(chat(weighs(Map.of(first + call.formatted("Oslo"), 0.6, first + call.formatted("Paris"), 0.4)))
				.model("hermes")
				.tool("save", CITY)
				.constraint("fields", true));
		assertThat(reply.report().get("fields")).isEqualTo(
				json("""
						[{"call": 0, "pointer": "/v", "confidence": 1.0}, {"call": 1, "pointer": "/v", "confidence": 0.465}]"""));
	}

	@Test
	void aPlainTextAnswerIsOneField() {
		Reply reply = this.server.send(chat(weighs(Map.of("Oslo", 0.8, "Paris", 0.2)))
			.withJson("structured_outputs", "{\"regex\": \"[A-Za-z]+\"}")
			.constraint("fields", true));
		assertConfidence(reply, "", 0.716);
	}

	@Test
	void aPlaceholderHasNoConfidence() {
		Reply reply = this.server.send(chat(says("{\"v\":\"Oslo\",\"n\":1234}"))
			.schema("""
					{"type": "object", "required": ["v", "n"], "properties": {"v": {"type": "string"}, "n": {"type": "integer"}}}""")
			.with("max_tokens", 8)
			.constraint("on_budget", "fill")
			.constraint("fields", true));
		assertThat(reply.fallbacks()).contains("value_filled /n");
		assertThat(field(reply, "/n").get("confidence").isNull()).isTrue();
	}

	@Test
	void thereAreNoFieldsUnlessTheyAreAskedFor() {
		assertThat(this.server.send(chat(says("{\"v\":null}")).schema(CITY)).report().has("fields")).isFalse();
	}

	@Test
	void aSourceCountsCodePointsAndPrefersTheUsersText() {
		String tag = Run.of(says("{\"v\":\"Oslo\"}")).tag();
		Reply reply = this.server.send(chat("").schema(CITY)
			.with("messages",
					List.of(Map.of("role", "system", "content", "Such as Oslo. " + tag),
							Map.of("role", "user", "content", "😀 Oslofjord, Oslo")))
			.constraint("fields", true));
		assertThat(field(reply, "/v").get("source")).isEqualTo(json("{\"message\": 1, \"start\": 13, \"end\": 17}"));
		assertThat(field(this.server.send(chat(tag).schema(CITY).constraint("fields", true)), "/v").has("source"))
			.isFalse();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aSourceInAResponseIsAnIndexOfItsInput(boolean streamed) {
		Request request = Request.response(says(""))
			.with("instructions", Run.of(says("{\"v\":\"Oslo\"}")).tag() + " Oslo")
			.withJson("text", "{\"format\": {\"type\": \"json_schema\", \"name\": \"a\", \"schema\": " + CITY + "}}")
			.constraint("fields", true)
			.with("stream", streamed);
		assertThat(this.server.send(request.with("input", "In Oslo")).json().findValue("source"))
			.isEqualTo(json("{\"message\": 0, \"start\": 3, \"end\": 7}"));
		assertThat(this.server.send(request.with("input", "Nowhere")).json().findValue("source")).isNull();
		assertThat(this.server.send(request.withJson("input", """
				[{"role": "user", "content": "Where?"}, {"role": "assistant", "content": "Wait."},
				 {"type": "function_call", "call_id": "a", "name": "find", "arguments": "{}"},
				 {"type": "function_call", "call_id": "b", "name": "find", "arguments": "{}"},
				 {"type": "function_call_output", "call_id": "a", "output": "Oslo"}]""")).json().findValue("source"))
			.isEqualTo(json("{\"message\": 4, \"start\": 0, \"end\": 4}"));
	}

	/** The model is sure of the first value, and gives the second 0.8. */
	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			Ada in Oslo         | {"a": "Ada", "b": "Oslo"}           | /b   | 0.8
			Ada in Bergen       | {"a": "Ada", "b": "Oslo"}           | /b   | 0.716
			Ada in Oslo         | {"a": "Ada in Oslo", "b": "Oslo"}   | /b   | 0.286
			Ada in Oslo, Oslo   | {"a": "Ada in Oslo", "b": "Oslo"}   | /b   | 0.8
			Ada in Oslo         | {"a": "Ada in Oslo", "b": ["Oslo"]} | /b/0 | 0.8
			""")
	void aQuoteKeepsItsProbabilityUnlessASiblingHasTheSameWords(String message, String text, String pointer,
			double expected) {
		Run run = Run.of(weighs(Map.of(text, 0.8, text.replace("\"Oslo", "\"Paris"), 0.2)));
		Reply reply = this.server
			.send(chat(message + " " + run.tag()).schema("{\"type\": \"object\", \"additionalProperties\": true}")
				.constraint("fields", true));
		assertConfidence(reply, pointer, expected);
		assertConfidence(reply, "/a", 1);
	}

	/** The model writes the text, and is in doubt of each Oslo in it. */
	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					"properties": {"a": {"type": ["string", "null"]}}         | {"a": "Oslo"}               | {"a": null}       | /a
					"properties": {"a": {"type": "string"}}                   | {"a": "Oslo"}               | {}                | /a
					"additionalProperties": {"type": "string"}                | {"a": "Oslo", "b": "Ada"}   | {"b": "Ada"}      | /a
					"additionalProperties": {"type": "string"}                | {"a": "Ada", "b": "Oslo"}   | {"a": "Ada"}      | /b
					"properties": {"a": {"items": {"type": "string"}}}        | {"a": ["Oslo", "Ada"]}      | {"a": ["Ada"]}    | /a/0
					"properties": {"a": {"type": "string"}}, "required": ["a"] | {"a": "Oslo"}              | {"a": "Oslo"}     |
					"properties": {"a": {"items": {"type": "string"}, "minItems": 1}} | {"a": ["Oslo"]}     | {"a": ["Oslo"]}   |
					"properties": {"a": {"prefixItems": [{"type": "string"}, {}]}} | {"a": ["Oslo", "Ada"]} | {"a": ["Oslo", "Ada"]} |
					"additionalProperties": {"type": "string"}, "dependentRequired": {"b": ["a"]} | {"a": "Oslo", "b": "Ada"} | {"a": "Oslo", "b": "Ada"} |
					""")
	void aDoubtfulValueIsWithheldWhereTheSchemaAllows(String keywords, String text, String expected, String pointer) {
		for (Reply reply : replies(Map.of(text, 0.6, text.replace("Oslo", "Paris"), 0.4),
				"{\"type\": \"object\", " + keywords + "}", (request) -> request.constraint("min_confidence", 0.7))) {
			assertThat(document(reply)).isEqualTo(expected);
			assertThat(reply.valid()).isTrue();
			assertThat(reply.fallbacks())
				.isEqualTo((pointer != null) ? List.of("value_withheld " + pointer) : List.of());
			reply.report()
				.get("events")
				.forEach((event) -> assertThat(event.get("probability").doubleValue()).isCloseTo(0.465, within(0.01)));
			assertThat(reply.report().get("fields").findValuesAsString("pointer"))
				.allMatch((present) -> json(expected).at(present).isValueNode());
			assertThat(reply.text().contains("Oslo")).isEqualTo(pointer == null);
		}
	}

	@ParameterizedTest
	@ValueSource(doubles = { -0.1, 1.5 })
	void aThresholdThatIsNoProbabilityIsRefused(double threshold) {
		assertThat(this.server.send(chat("").schema(CITY).constraint("min_confidence", threshold))
			.error(400, "invalid_value", "constraints.min_confidence")).contains("from 0 to 1");
	}

}

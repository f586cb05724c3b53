package dev.formwork.openai;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Samples.VALUES;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Models that fight the mask in the ways that have broken other servers. */
class StructuredOutputTest {

	private final TestServer server = TestServer.scripted();

	@ParameterizedTest
	@CsvSource({ "30, false", "40, false", "40, true", "300, false", "300, true" })
	void aLongRunOfEqualItemsIsAnAnswerLikeAnyOther(int count, boolean streamed) {
		String document = "{\"values\":[" + String.join(",", Collections.nCopies(count, "7")) + "]}";
		Reply reply = this.server.send(chat(says(document)).schema(VALUES).streamed(streamed));
		assertStopsWith(document, reply);
		assertThat(reply.fallbacks()).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { " ", "\n", "    ", "\n  " })
	void whitespaceIsCappedAcrossTokens(String whitespace) {
		Script script = (turn) -> {
			String visible = turn.output().replaceAll("\\s", "");
			String rest = "{\"values\":[1]}".substring(visible.length());
			turn.boost(rest.substring(0, 1), 40);
		};
		Reply reply = this.server
			.send(chat(script.preferring(whitespace).then((turn) -> turn.boost(" ", 100))).schema(VALUES));
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.content()).startsWith("{")
			.endsWith("}")
			.containsPattern("\\s{40}")
			.doesNotContainPattern("\\s{41}");
		assertThat(json(reply.content())).isEqualTo(json("{\"values\":[1]}"));
		assertThat(reply.fallbackTypes()).containsExactly("whitespace_capped");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"type": "integer"} | 1
			{"type": "number"}  | 1.
			{"type": "number"}  | 1e
			{}                  | 1
			""")
	void aRunOfDigitsEndsAtItsCap(String schema, String start) {
		Script zeros = (turn) -> {
			if (turn.output().length() < start.length()) {
				says(start).rank(turn);
				return;
			}
			turn.boost("0", 50);
			turn.boost("<|im_end|>", 20);
		};
		Reply reply = this.server.send(chat(zeros).schema(schema));
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.content()).matches(Pattern.quote(start) + "0{1,40}");
		assertThat(reply.fallbacks()).containsExactly("digits_capped");
	}

	@ParameterizedTest
	@FieldSource("dev.formwork.testing.ScriptedTokenizer#ENDS")
	void anEndTokenWaitsForTheValueAndThenEndsIt(String end) {
		Map<Integer, Integer> bias = Map.of(ScriptedModels.TOKENIZER.id(end), 100);
		assertStopsWith(PARIS, this.server.send(chat(says(PARIS)).schema(CITY).with("logit_bias", bias)));
		assertStopsWith("1",
				this.server.send(chat(says("123")).schema("{\"type\": \"integer\"}").with("logit_bias", bias)));
	}

	@Test
	void theFirstTokenIsMaskedToo() {
		Request request = chat(says("[1]").preferring("<|im_end|>")).withJson("response_format",
				"{\"type\": \"json_object\"}");
		assertStopsWith("[1]", this.server.send(request));
		assertStopsWith("[1]", this.server.send(request.with("temperature", 1).with("top_k", 1)));
	}

	@ParameterizedTest
	@ValueSource(strings = { "<|im_start|>", "<|endoftext|>", "</think>", "<tool_call>" })
	void controlTokensAreMaskedInsideStrings(String control) {
		assertStopsWith(PARIS, this.server.send(chat(says(PARIS).preferring(control)).model("hermes").schema(CITY)));
	}

	@Test
	void nothingFollowsTheValueAndTheModelIsNotAskedAgain() {
		Run run = Run.of(says("\"Paris\" and more"));
		Reply reply = this.server.send(chat(run.tag()).schema("{\"type\": \"string\"}"));
		assertStopsWith("\"Paris\"", reply);
		assertThat(run.steps()).isEqualTo(3);
	}

	@Test
	void noBiasPenaltyOrCutRemovesTheLastLegalToken() {
		Map<Integer, Integer> bias = IntStream.range(0, ScriptedModels.TOKENIZER.vocabulary().size())
			.boxed()
			.collect(Collectors.toMap((token) -> token, (token) -> (token == 'x') ? 100 : -100));
		Request request = chat(says("xxxx")).with("logit_bias", bias)
			.with("temperature", 2)
			.with("top_k", 2)
			.with("top_p", 0)
			.with("min_p", 1)
			.with("frequency_penalty", 2)
			.with("min_tokens", 50);
		Reply reply = this.server.send(request.schema("{\"type\": \"integer\", \"enum\": [1, 12]}"));
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.content()).isEqualTo("12");
		assertThat(this.server.send(request.withJson("structured_outputs", "{\"regex\": \"[ab]\"}")).content())
			.isIn("a", "b");
	}

	@Test
	void paddingLogitsAreNeverSampledInAnyPhase() {
		Script padding = (turn) -> Arrays.fill(turn.logits(), turn.vocabularySize(), turn.logits().length, 5000);
		assertThat(this.server.send(chat(says("Hello").then(padding))).content()).isEqualTo("Hello");
		Reply reply = this.server.send(chat(says("<think>hm</think>" + PARIS).then(padding)).model("hermes")
			.with("enable_thinking", true)
			.schema(CITY));
		assertStopsWith(PARIS, reply);
		assertThat(reply.reasoning()).isEqualTo("hm");
	}

	@ParameterizedTest
	@CsvSource({ "plain, false", "plain, true", "byte-fallback, false", "byte-fallback, true" })
	void charactersThatTakeSeveralTokensArriveWhole(String model, boolean streamed) {
		String text = "\"hi hi é 😀 龘\"";
		Request request = chat(says(text)).model(model).streamed(streamed);
		assertStopsWith(text, this.server.send(request.schema("{\"type\": \"string\"}")));
		assertStopsWith(text, this.server.send(request.schema("{\"enum\": [" + text + ", \"hi hi é 😁\"]}")));
	}

	@Test
	void onlyAContinuationByteFollowsALeadByte() {
		Script hasty = says("\"😀\"").then((turn) -> turn.boost("\"", (turn.written().length > 1) ? 200 : 0));
		assertStopsWith("\"😀\"", this.server.send(chat(hasty).schema("{\"type\": \"string\"}")));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aCharacterThatTheBudgetCutsBecomesAReplacementCharacter(boolean streamed) {
		Reply reply = this.server.send(chat(says("é😀")).with("max_tokens", 3).streamed(streamed));
		assertThat(reply.content()).isEqualTo("é\uFFFD");
		assertThat(reply.finishReason()).isEqualTo("length");
	}

	@Test
	void aModelThatWantsAnotherMemberStillEndsItsString() {
		Script script = says("{\"city\":\"Paris\",\"more\":1}")
			.then((turn) -> turn.boost(" and", turn.output().endsWith("Paris") ? 50 : 0));
		assertStopsWith(PARIS, this.server.send(chat(script).schema(CITY)));
	}

	@Test
	void aModelIsNotLetSpellPlainCharactersAsEscapes() {
		Script script = says("\"2025-03-03\"").preferring("\\");
		assertStopsWith("\"2025-03-03\"",
				this.server.send(chat(script).schema("{\"type\":\"string\",\"format\":\"date\"}")));
	}

	@Test
	void aTokenThatSpansStatesCannotSmuggleInATrailingComma() {
		Reply reply = this.server.send(chat(says("{\"values\":[1]}").preferring(",]").preferring(",}")).schema(VALUES));
		assertStopsWith("{\"values\":[1]}", reply);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 2, 3, 4, 5 })
	void aStreamEqualsTheBlockingReplyWithTheSameSeed(int seed) {
		Request request = chat(Script.NOISE).model("hermes")
			.schema(CITY)
			.with("enable_thinking", true)
			.with("temperature", 1)
			.with("seed", seed)
			.with("max_tokens", 80);
		Reply blocking = this.server.send(request);
		Reply streamed = this.server.send(request.streamed(true));
		assertThat(streamed.content()).isEqualTo(blocking.content());
		assertThat(streamed.reasoning()).isEqualTo(blocking.reasoning());
		assertThat(streamed.report()).isEqualTo(blocking.report());
		assertThat(streamed.usage("total_tokens")).isEqualTo(blocking.usage("total_tokens"));
		assertThat(this.server.send(request.with("seed", seed + 100)).content()).isNotEqualTo(blocking.content());
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void everyChoiceIsValidAndItsOwn(boolean streamed) {
		Reply reply = this.server.send(chat(Script.NOISE).with("n", 4)
			.with("temperature", 1)
			.with("seed", 1)
			.schema("{\"type\": \"string\", \"pattern\": \"^[a-z]{8}$\"}")
			.streamed(streamed));
		List<JsonNode> choices = reply.json().get("choices").valueStream().toList();
		assertThat(choices).hasSize(4).allSatisfy((choice) -> {
			assertThat(choice.get("finish_reason").asString()).isEqualTo("stop");
			assertThat(json(choice.at("/message/content").asString()).asString()).matches("[a-z]{8}");
		});
		assertThat(choices).extracting((choice) -> choice.at("/message/content")).doesNotHaveDuplicates();
	}

	@ParameterizedTest
	@ValueSource(strings = { "true", "false", "null", "\"true\"" })
	void theSchemaIsEnforcedWhateverStrictSays(String strict) {
		Reply reply = this.server.send(chat(says("no JSON")).withJson("response_format", """
				{"type": "json_schema", "json_schema": {"strict": %s, "schema": {"const": "yes"}}}"""
			.formatted(strict)));
		assertStopsWith("\"yes\"", reply);
	}

	@Test
	void aKeyWithNoPossibleValueIsNeverOffered() {
		Reply reply = this.server.send(chat(says("{\"never\":1}")).schema("""
				{"type": "object", "properties": {"never": {"enum": []}}}"""));
		assertStopsWith("{}", reply);
	}

	@Test
	void recursionGoesAsDeepAsTheModelLikes() {
		String document = "{\"next\":".repeat(30) + "{}" + "}".repeat(30);
		assertStopsWith(document, this.server.send(chat(says(document)).schema("""
				{"type": "object", "properties": {"next": {"$ref": "#"}}}""")));
	}

	@Test
	void numbersInASchemaAreReadExactly() {
		Reply reply = this.server
			.send(chat(says("0.1234567890123456789012345")).schema("{\"const\": 0.1234567890123456789012345}"));
		assertStopsWith("0.1234567890123456789012345", reply);
	}

	@Test
	void constraintsNarrowOrWidenTheGrammar() {
		String schema = """
				{"type": "object", "required": ["a", "b"],
				 "properties": {"a": {"type": "integer", "const": 1}, "b": {"type": "integer", "const": 2}}}""";
		Request request = chat(says("{\"b\":2,\"a\":1,\"c\":3}")).schema(schema);
		assertStopsWith("{\"a\":1,\"b\":2}", this.server.send(request.constraint("whitespace", "compact")));
		assertStopsWith("{\"a\": 1, \"b\": 2}", this.server.send(request.constraint("whitespace", "spaced")));
		Request anyOrder = request.constraint("property_order", "any");
		assertStopsWith("{\"b\":2,\"a\":1}", this.server.send(anyOrder));
		assertStopsWith("{\"b\":2,\"a\":1,\"c\":3}",
				this.server.send(anyOrder.constraint("additional_properties", "schema")));
	}

	@Test
	void theSchemaIsDescribedUnlessThatIsSwitchedOffOrDoesNotFit() {
		Run run = Run.of(says("1"));
		String schema = "{\"type\": \"integer\", \"description\": \"%s\"}";
		this.server.send(chat(run.tag()).schema(schema.formatted("floors in the tower")));
		assertThat(run.prompt()).startsWith("<|im_start|>system").contains("floors in the tower");
		this.server.send(chat(run.tag()).schema(schema.formatted("floors")).constraint("describe_schema", false));
		assertThat(run.prompt()).doesNotContain("floors");
		assertStopsWith("1", this.server.send(chat(run.tag()).schema(schema.formatted("floors ".repeat(3000)))));
		assertThat(run.prompt()).doesNotContain("floors");
	}

	@Test
	void aSchemaMayBeABooleanOrAString() {
		assertStopsWith("null", this.server.send(chat(says("null")).schema("true")));
		assertStopsWith("5", this.server.send(chat(says("6")).schema("\"{\\\"const\\\": 5}\"")));
	}

}

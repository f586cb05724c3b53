package dev.formwork.openai;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.StringNode;

import static dev.formwork.openai.ValueTrials.document;
import static dev.formwork.openai.ValueTrials.member;
import static dev.formwork.openai.ValueTrials.replies;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** A value that the schema allows reaches the client, however the model spells it. */
class FaithfulValuesTest {

	private static final String TEXT = member("{\"type\": \"string\"}");

	private static final String TEXT_AND_ID = """
			{"type": "object", "required": ["v", "id"],
			 "properties": {"v": {"type": "string"}, "id": {"type": "integer"}}}""";

	private final TestServer server = TestServer.scripted();

	private static void assertAllAre(String expected, List<Reply> replies) {
		for (Reply reply : replies) {
			assertThat(json(document(reply))).as(reply.text()).isEqualTo(json(expected));
			assertThat(reply.fallbacks()).as(reply.text()).isEmpty();
		}
	}

	static Stream<String> texts() {
		return Stream.of("Press \"Save\" to keep your work.", "She said \"go\"", "\"Hello,\" he said.",
				"He said \"stop\", then left.", "Choose \"yes\", \"no\" or \"maybe\".",
				"A 27\" screen, or 24\", is fine", "<a href=\"/home\">Home</a>", "他说\"你好\"就走了",
				"C:\\Users\\demo\\notes.txt", "C:\\new\\table.csv", "C:\\users\\bob", "\\\\server\\share\\file",
				"D:\\data\\", "\\frac{a}{b} + \\theta", "^\\d+\\.\\d+\\b", "printf(\"a\\n\");", "one\ntwo\tthree",
				"Open \"C:\\new\" now", "print('a long greeting\\n')");
	}

	@ParameterizedTest
	@MethodSource("texts")
	void aTextArrivesAsItWasCopiedWithOrWithoutEscapes(String text) {
		String escaped = StringNode.valueOf(text).toString();
		for (String written : List.of("\"" + text + "\"", escaped)) {
			assertAllAre("{\"v\":" + escaped + "}", replies(text, "{\"v\":" + written + "}", TEXT));
			String withId = "{\"v\":%s,\"id\":7}";
			for (String whitespace : List.of("flexible", "compact")) {
				assertAllAre(withId.formatted(escaped), replies(text, withId.formatted(written), TEXT_AND_ID,
						Script.NOISE, (request) -> request.constraint("whitespace", whitespace)));
			}
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			Tell a story.                  | "He said "hi" and left"        | "He said \\"hi\\" and left"
			Name a path.                   | "C:\\Users\\new"               | "C:\\\\Users\\\\new"
			Say it.                        | "it\\'s"                       | "it's"
			She said "go"                  | "She said "go"                 | "She said \\"go\\""
			Write \\n between the lines.   | "roses\\nviolets"              | "roses\\nviolets"
			{"note": "one\\ntwo", "n": 1}  | "one\\ntwo"                    | "one\\ntwo"
			{"note": "one\\ntwo", "n": 1}  | "one\\ntwo", "n": 1            | "one\\ntwo"
			Title: "Dune", by Herbert      | "Dune", by Herbert             | "Dune"
			Title: "Catch 22" by Heller    | "Catch 22" by Heller           | "Catch 22"
			Name a size.                   | "a \\"b", "n": 1               | "a \\"b"
			Open "C:\\new\\table".         | "C:\\new\\table"               | "C:\\\\new\\\\table"
			Name a city.                   | "Paris" // the capital         | "Paris"
			""")
	void whatFollowsAndWhatThePromptHasDecideWhatASymbolMeans(String prompt, String written, String expected) {
		assertAllAre("{\"v\":" + expected + "}", replies(prompt, "{\"v\":" + written + "}", TEXT,
				(turn) -> turn.boost("}", turn.output().endsWith("\" ") ? 20 : 0), UnaryOperator.identity()));
	}

	@Test
	void aCopiedOpeningQuoteDoesNotEndTheStringThoughTheModelThinksSo() {
		String text = "Press \"Save\" now";
		Script closesEarly = (turn) -> turn.boost("}", turn.output().endsWith("Press \"") ? 100 : 0);
		assertAllAre("{\"v\":\"Press \\\"Save\\\" now\"}",
				replies(text, "{\"v\":\"" + text + "\"}", TEXT, closesEarly, UnaryOperator.identity()));
	}

	@ParameterizedTest
	@ValueSource(strings = { "Press \"Save\" now", "She said \"go\"", "plain " })
	void aStringThatIsTheWholeAnswerKeepsItsQuotesToo(String text) {
		Reply reply = this.server
			.send(chat(Run.of(says("\"" + text + "\"")).tag() + text).schema("{\"type\": \"string\"}"));
		assertAllAre(StringNode.valueOf(text).toString(), List.of(reply));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			Agent 007           | 007        | 7
			It was -05 outside  | -05        | -5
			It costs 1,250      | 1,250      | 1250
			All 12,000,000      | 12,000,000 | 12000000
			Exactly 7.0         | 7.0        | 7
			About 25%           | 25%        | 25
			Just 12             | 12,"w":1   | 12
			""")
	void anIntegerKeepsItsValue(String prompt, String written, String expected) {
		// Once its first choice is masked, this model would sooner write a digit than
		// end.
		Script digits = (turn) -> turn.boost("0", 15);
		assertAllAre("{\"v\":" + expected + "}", replies(prompt, "{\"v\":" + written + "}",
				member("{\"type\": \"integer\"}"), digits, UnaryOperator.identity()));
	}

	@Test
	void aThousandsSeparatorIsNoCommaBetweenMembers() {
		String schema = """
				{"required": ["v", "id"], "properties": {"v": {"type": "number"}, "id": {"type": "integer"}}}""";
		assertAllAre("{\"v\":1250.5,\"id\":7}", replies("1,250.5", "{\"v\":1,250.5,\"id\":7}", schema));
		assertAllAre("{\"v\":[1,250]}", replies("1,250", "{\"v\":[1,250]}", member("{\"type\": \"array\"}")));
	}

	@Test
	void aTrailingCommaMakesUpNoItemAndNoMember() {
		String schema = "{\"properties\": {\"v\": {\"type\": \"array\"}, \"w\": {\"type\": \"string\"}}}";
		assertAllAre("{\"v\":[1,\"a\"]}", replies("", "{\"v\":[1,\"a\", ],}", schema));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"format": "time"}         | 14:30:00             | 60 | 14:30:00[-+Zz].{0,5}
			{"format": "date-time"}    | 2024-05-01T14:30:00  | 60 | .{19}[-+Zz].{0,5}
			{"pattern": "^[0-9]+px$"}  | 12                   | 60 | 12px
			{"format": "time"}         | 14:30:00.5           | 18 | 14:30:00\\.50{1,9}[-+Zz].{0,5}
			{"format": "time"}         | 14:30:00.5           | 0  | 14:30:00\\.50{32}[-+Zz].{0,5}
			""")
	void noRunIsEndlessWhereTheModelWantsOut(String keyword, String start, float wishToEnd, String expected) {
		String opening = "{\"v\":\"" + start;
		Script loops = (turn) -> {
			if (!turn.output().startsWith(opening)) {
				says(opening).rank(turn);
				return;
			}
			turn.boost("0", 20);
			turn.boost(".", 21 * (turn.output().contains(".") ? 0 : 1));
			turn.boost("\"}", turn.output().matches(".*\\.?\\d") ? wishToEnd : 60);
			turn.boost("<|im_end|>", 5);
		};
		Reply reply = this.server
			.send(chat(loops).schema(member(keyword.replace("{", "{\"type\": \"string\", "))).with("max_tokens", 500));
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(json(reply.content()).get("v").asString()).matches(expected);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"type": "array", "items": {"type": "integer"}}  | [9172,165065769123456789,4]
			{"type": "array", "items": {"type": "number"}}   | [-123456789012.123456789e-12,4]
			{"additionalProperties": {"type": "integer"}}    | { "a":9172,"b":165065769123456789}
			{"items": {"required": ["n"]}}                   | [{"n":9172},{"n":165065769123456789}]
			{"items": {"type": "string", "format": "date"}}  | [ "2024-05-01","2025-06-02"]
			""")
	void anOptionalValueThatCannotFinishIsLeftOut(String schema, String value) {
		String written = "{\"v\":" + value + "}";
		for (int budget = 12; budget < written.length(); budget++) {
			for (String policy : List.of("close", "fill")) {
				Reply reply = this.server.send(chat(says(written)).schema(member(schema))
					.constraint("on_budget", policy)
					.with("max_tokens", budget)
					.streamed(budget % 2 == 0));
				String as = budget + ": " + reply.content();
				assertThat(reply.valid()).as(as).isTrue();
				assertThat(reply.fallbackTypes()).as(as).isSubsetOf("closed_early");
				assertThat(reply.usage("completion_tokens")).as(as).isLessThanOrEqualTo(budget);
				assertThat(json(reply.content()).get("v").values()).as(as).isSubsetOf(json(value).values());
			}
		}
	}

	@Test
	void anOptionalNumberLeavesRoomForARequiredValueAfterIt() {
		String schema = """
				{"required": ["values", "city"], "properties": {"values": {"type": "array"}, "city": {"type": "string"}}}""";
		Reply reply = this.server
			.send(chat(says("{\"values\":[9172," + "1".repeat(35) + "],\"city\":\"Oslo\"}")).schema(schema)
				.with("max_tokens", 40));
		assertThat(reply.content()).isEqualTo("{\"values\":[9172],\"city\":\"Oslo\"}");
		assertThat(reply.fallbacks()).containsExactly("closed_early /values/1");
	}

	@Test
	void aStreamHoldsBackNoMoreThanTheLatestNumber() {
		Reply reply = this.server.send(chat(says("[11,22,33,44]")).schema("{}").streamed(true));
		assertThat(reply.events().stream().map((chunk) -> chunk.at("/choices/0/delta/content").asString("")))
			.containsSubsequence("[", "11", ",", "22", ",", "33");
	}

	@Test
	void slipsInAnyOrderStillGiveValidDocuments() {
		List<String> slips = List.of("\"", "\\", "\\", ",", "\n", " ", "n", "u", "0", "1", "a", "'", "}", "]", "e", "-",
				"\",", " \"", "\"}", "a\\b", "say \"", "é");
		List<String> schemas = List.of(TEXT_AND_ID, "{\"type\": \"string\", \"maxLength\": 9}",
				member("{\"type\": \"string\", \"minLength\": 3, \"pattern\": \"^[^n]*$\"}"),
				member("{\"type\": \"number\", \"minimum\": 2, \"maximum\": 9}"),
				member("{\"type\": \"array\", \"uniqueItems\": true, \"items\": {\"maxLength\": 4}}"));
		for (int seed = 0; seed < 400; seed++) {
			SplittableRandom random = new SplittableRandom(seed);
			List<String> order = random.ints(200, 0, slips.size()).mapToObj(slips::get).toList();
			Script slipping = (turn) -> turn.boost(order.get(turn.written().length % order.size()), 30);
			Request request = chat(Run.of(slipping).tag() + String.join("", order))
				.schema(schemas.get(seed % schemas.size()))
				.constraint("on_budget", "fill")
				.constraint("whitespace", (seed % 3 == 0) ? "compact" : "flexible")
				.with("max_tokens", 30 + seed % 40);
			Reply reply = this.server.send(request);
			assertThat(reply.valid()).as(reply.text()).isTrue();
			assertThat(reply.fallbackTypes()).as(reply.text()).doesNotContain("engine_fault", "validation_failed");
		}
	}

}

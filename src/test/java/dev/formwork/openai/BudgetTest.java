package dev.formwork.openai;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Samples.VALUES;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** What becomes of a document when {@code max_tokens} is short. */
class BudgetTest {

	private static final String SCHEMA = """
			{"type": "object", "required": ["story", "city", "year", "mood"], "properties": {
			  "story": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}},
			  "city": {"type": "string"}, "year": {"type": "integer"}, "mood": {"enum": ["ok", "delighted"]}}}""";

	private static final String DOCUMENT = "{\"story\":\"Ada" + " word".repeat(40)
			+ "\",\"tags\":[\"a\",\"b\"],\"city\":\"Oslo\",\"year\":1815,\"mood\":\"delighted\"}";

	private final TestServer server = TestServer.scripted();

	private final Request verbose = chat(says(DOCUMENT)).schema(SCHEMA);

	@ParameterizedTest
	@CsvSource({ "close, flexible", "close, spaced", "fill, flexible", "fill, compact", "cut, flexible" })
	void atEveryBudgetTheReplySaysWhatItIs(String policy, String whitespace) {
		String document = whitespace.equals("spaced") ? DOCUMENT.replace(":", ": ").replace(",", ", ") : DOCUMENT;
		Request request = chat(says(document)).schema(SCHEMA)
			.constraint("on_budget", policy)
			.constraint("whitespace", whitespace);
		DocumentValidator validator = new DocumentValidator(SchemaDocument.parse(SCHEMA, SchemaLimits.DEFAULTS));
		Set<String> seen = new HashSet<>();
		for (int budget = 1; budget <= 125; budget++) {
			Reply reply = this.server.send(request.with("max_tokens", budget).streamed(budget % 2 == 0));
			String as = budget + ": " + reply.content() + " " + reply.fallbacks();
			seen.addAll(reply.fallbackTypes());
			assertThat(reply.usage("completion_tokens")).as(as).isLessThanOrEqualTo(budget);
			assertThat(reply.valid()).as(as).isEqualTo(validator.check(reply.content()).isEmpty());
			if (reply.finishReason().equals("stop")) {
				seen.add("stop");
				assertThat(reply.content()).as(as).isEqualTo(document);
				assertThat(reply.fallbacks()).as(as).isEmpty();
				continue;
			}
			assertThat(reply.finishReason()).as(as).isEqualTo("length");
			assertThat(reply.fallbackTypes()).as(as).contains(reply.valid() ? "closed_early" : "truncated");
			if (reply.valid()) {
				assertEachValueIsTheModelsOrDisclosed(reply, as);
			}
		}
		assertThat(seen).containsExactlyInAnyOrderElementsOf(switch (policy) {
			case "close" -> List.of("truncated", "closed_early", "stop");
			case "fill" -> List.of("truncated", "value_filled", "closed_early", "stop");
			default -> List.of("truncated", "stop");
		});
	}

	private static void assertEachValueIsTheModelsOrDisclosed(Reply reply, String as) {
		JsonNode written = json(reply.content());
		for (String key : List.of("story", "city", "year", "mood")) {
			String value = written.get(key).asString();
			String meant = json(DOCUMENT).get(key).asString();
			boolean mayBeShort = key.equals("story") || key.equals("city");
			boolean models = mayBeShort ? !value.isEmpty() && meant.startsWith(value) : meant.equals(value);
			assertThat(models || reply.fallbacks().contains("value_filled /" + key)).as(as).isTrue();
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"type": "object", "properties": {"city": {"type": "string"}}}  | {"city": "Oslo"}
			{"type": "object", "properties": {"city": {}, "year": {}}}      | {"city":"Oslo","year":1815}
			{"type": "object", "properties": {"year": {"type": "integer"}}} | {"year":18151815}
			{"type": "array", "items": {"type": "string", "minLength": 9}}  | ["Oslo and Paris"]
			""")
	void aContainerThatMayBeEmptyIsValidAtEveryBudgetThatHoldsItsBrackets(String schema, String document) {
		assertThat(IntStream.rangeClosed(2, 20)
			.mapToObj((budget) -> this.server.send(chat(says(document)).schema(schema).with("max_tokens", budget)))
			.filter((reply) -> !reply.valid())
			.map((reply) -> reply.usage("completion_tokens") + ": " + reply.content())).isEmpty();
	}

	@Test
	void aVerboseStringIsEndedInTimeForTheModelToWriteTheRest() {
		Reply reply = this.server.send(this.verbose.with("max_tokens", 70));
		assertThat(reply.content())
			.matches("\\{\"story\":\"Ada( word){10,39}\",\"city\":\"Oslo\",\"year\":1815,\"mood\":\"delighted\"}");
		assertThat(reply.finishReason()).isEqualTo("length");
		assertThat(reply.fallbacks()).containsExactly("closed_early /story");
	}

	@Test
	void fillEndsValidlyWheneverTheBareEndingFits() {
		int bare = ScriptedModels.TOKENIZER.encode("{\"story\":\"\",\"city\":\"\",\"year\":0,\"mood\":\"ok\"}").length;
		Request request = this.verbose.constraint("on_budget", "fill");
		Reply tightest = this.server.send(request.with("max_tokens", bare));
		assertThat(tightest.fallbacks()).contains("value_filled /story", "value_filled /city", "value_filled /year",
				"value_filled /mood");
		for (int budget = bare; budget < bare + 30; budget++) {
			assertThat(this.server.send(request.with("max_tokens", budget)).valid()).as("%d tokens", budget).isTrue();
		}
	}

	@Test
	void anEndlessArrayIsClosedBetweenItems() {
		Request request = chat(says("{\"values\":[" + "1234,".repeat(2000))).schema(VALUES);
		for (int budget = 20; budget < 30; budget++) {
			Reply reply = this.server.send(request.with("max_tokens", budget));
			assertThat(reply.content()).matches("\\{\"values\":\\[1234(,1234)*]}");
			assertThat(reply.finishReason()).isEqualTo("length");
		}
	}

	@Test
	void anItemIsNotBegunIfAllThatItRequiresDoesNotFit() {
		String item = "{\"a\":1,\"b\":2,\"c\":3,\"d\":4}";
		Reply reply = this.server.send(chat(says("[" + (item + ",").repeat(9))).with("max_tokens", 70).schema("""
				{"type": "array", "items": {"type": "object", "required": ["a", "b", "c", "d"]}}"""));
		assertThat(json(reply.content())).isNotEmpty().allMatch(json(item)::equals);
	}

	@Test
	void aModelThatPrefersWhitespaceStillWritesItsValues() {
		Script script = ((Script) (turn) -> turn.boost("7", turn.output().contains("7") ? 0 : 40)).preferring(" ");
		Reply reply = this.server.send(chat(script).with("max_tokens", 30).schema("""
				{"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}"""));
		assertThat(json(reply.content())).isEqualTo(json("{\"n\": 7}"));
		assertThat(reply.fallbackTypes()).containsExactly("closed_early");
	}

	@Test
	void toolArgumentsAreNeverFilled() {
		Request request = chat(says("{\"name\": \"save\", \"arguments\": " + DOCUMENT + "}")).tool("save", SCHEMA)
			.with("tool_choice", "required")
			.constraint("on_budget", "fill");
		Set<String> seen = new HashSet<>();
		for (int budget = 1; budget < 80; budget++) {
			Reply reply = this.server.send(request.with("max_tokens", budget));
			assertThat(reply.finishReason()).isEqualTo("length");
			seen.addAll(reply.fallbackTypes());
		}
		assertThat(seen).containsExactlyInAnyOrder("truncated", "closed_early");
	}

	@ParameterizedTest
	@ValueSource(strings = { "plain", "gemma" })
	void aRandomModelEndsValidlyUnderFill(String model) {
		for (int seed = 0; seed < 40; seed++) {
			Reply reply = this.server.send(chat(Script.NOISE).model(model)
				.schema(SCHEMA)
				.constraint("on_budget", "fill")
				.with("temperature", 1)
				.with("seed", seed)
				.with("max_tokens", 30 + seed));
			assertThat(reply.valid()).as(reply.text()).isTrue();
			assertThat(reply.usage("completion_tokens")).isLessThanOrEqualTo(30 + seed);
		}
	}

}

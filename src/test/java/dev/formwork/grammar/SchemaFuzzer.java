package dev.formwork.grammar;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.junit.Lifecycle;
import dev.formwork.SlowInputs;
import dev.formwork.constraint.DocumentValidator;
import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.schema.repair.RepairedSchema;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compiles a schema, walks its masks and has the validator check the result. An input's
 * first byte chooses the options, and whether the rest is the schema's text or a
 * {@link Recipe}: most edits of a text are no longer JSON, and every recipe is a schema.
 */
@ExtendWith(SlowInputs.class)
class SchemaFuzzer {

	/**
	 * A small budget, for more executions, and so that work that is not charged stands
	 * out.
	 */
	private static final SchemaLimits LIMITS = new SchemaLimits(2 << 20, 256, 1_000_000);

	private static final int FREE_TOKENS = 12;

	/** Each token of an ending takes a mask. */
	private static final int LONGEST_WALKED_ENDING = 300;

	private static final String REFERENCES = """
			{"$schema":"https://json-schema.org/draft/2019-09/schema","$id":"http://a/b/c","$recursiveAnchor":true,\
			"items":[{"$ref":"d#x"},{"$recursiveRef":"#"}],"additionalItems":{"$ref":"#/$defs/a~1b%20"},\
			"$defs":{"a/b ":{"$id":"../b/d","$anchor":"x","$dynamicAnchor":"y","dependencies":{"a":["b"]}}}}""";

	static Stream<byte[]> seeds() {
		Stream<byte[]> texts = Stream
			.concat(Stream.of(REFERENCES),
					IntStream.range(0, 60).mapToObj((seed) -> new RandomSchemas(new Random(31L * seed)).schema()))
			.map((schema) -> ("\0" + schema).getBytes(StandardCharsets.UTF_8));
		Random random = new Random(1);
		return Stream.concat(texts, Stream.generate(() -> {
			byte[] recipe = new byte[60];
			random.nextBytes(recipe);
			recipe[0] |= 1;
			return recipe;
		}).limit(200));
	}

	@MethodSource("seeds")
	@DictionaryEntries({ "\"$ref\":\"#\",", "\"$id\":\"a\",", "\"$dynamicRef\":\"#y\",", "\"not\":{},", "draft-04",
			"draft-07", "2020-12", "\"uniqueItems\":true,", "1e400", "1e-400", "2147483647", "\\ud800", "~0", "%2",
			"../", "urn:", "true", "null", "[]", "{}" })
	@FuzzTest(maxDuration = "10m", lifecycle = Lifecycle.PER_EXECUTION)
	void keepsThePromiseOrRefuses(byte[] input) {
		if (input.length == 0) {
			return;
		}
		int choice = input[0] & 0xFF;
		byte[] rest = Arrays.copyOfRange(input, 1, input.length);
		String schema = (choice % 2 == 0) ? new String(rest, StandardCharsets.UTF_8)
				: new Recipe(ByteBuffer.wrap(rest)).root().toString();
		// The byte's digits in the bases 2, 3, 2 and 3 make the four choices
		// independently.
		GrammarOptions options = new GrammarOptions(pick(Whitespace.values(), choice / 12), 2,
				pick(PropertyOrder.values(), choice / 2), pick(AdditionalProperties.values(), choice / 6));
		try {
			check(RepairedSchema.of(SchemaDocument.parse(schema, LIMITS), RepairMode.CLOSED_OBJECTS).document(),
					options, new Random(Arrays.hashCode(input)));
		}
		catch (SchemaException refusal) {
			// The one documented way to fail.
		}
		catch (RuntimeException | AssertionError finding) {
			finding.addSuppressed(new AssertionError(options + " " + schema));
			throw finding;
		}
	}

	private static <T> T pick(T[] choices, int number) {
		return choices[number % choices.length];
	}

	private static void check(SchemaDocument document, GrammarOptions options, Random random) {
		Grammar grammar = Grammar.compile(document, options, TestVocabularies.SMALL);
		Matcher matcher = grammar.newMatcher();
		assertThat(matcher.expected()).isNotEmpty();
		byte[] shortest = matcher.ending().bytes();
		List<String> texts = new ArrayList<>(List.of(new String(shortest, StandardCharsets.UTF_8)));
		if (shortest.length <= LONGEST_WALKED_ENDING) {
			int[] tokens = { 0 };
			texts.add(RandomWalk.sample(grammar, random, FREE_TOKENS, () -> {
				if (++tokens[0] > 4 * LONGEST_WALKED_ENDING) {
					throw StateMatcher.tooComplex();
				}
			}));
		}
		DocumentValidator validator = new DocumentValidator(document);
		for (String text : texts) {
			validator.check(text)
				.filter((violation) -> grammar.relaxed().isEmpty() && !violation.message().endsWith("too much work"))
				.ifPresent((violation) -> {
					throw new AssertionError("The grammar wrote " + text + ", but " + violation);
				});
		}
	}

	/**
	 * Reads bytes as choices of keywords and of their values, extreme ones among them.
	 */
	private record Recipe(ByteBuffer bytes) {

		private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

		private static final int MAX_DEPTH = 8;

		private static final List<String> KEYWORDS = words("""
				type enum const $ref allOf anyOf oneOf not if then else minimum maximum exclusiveMinimum \
				exclusiveMaximum multipleOf minLength maxLength pattern format prefixItems items minItems maxItems \
				contains minContains maxContains uniqueItems properties patternProperties additionalProperties \
				propertyNames required minProperties maxProperties dependentRequired dependentSchemas \
				unevaluatedItems unevaluatedProperties $dynamicRef $dynamicAnchor""");

		private static final List<String> TYPES = words("object array string integer number boolean null");

		private static final List<String> KEYS = words("a b c ab 1 é  \" a/~ 😀 \0 \uD800 $ref enum 2024-02-29");

		private static final List<String> COUNTS = words("0 1 2 3 4 7 40 300 70000 2147483647 1e30");

		private static final List<String> NUMBERS = words("""
				0 1 2 3 -1 10 0.5 1.0 -2.25 0.1 7e-30 1e39 1e41 1e308 1e-330 9e399 9007199254740993 \
				123456789012345678901234567890.5""");

		private static final List<String> PATTERNS = words("""
				a ^a b$ ^$ [] ^[ab]$ ^(ab)+$ ^.{2,3}$ ^[a-c]*$ \\d ^(?!a) \\ba\\b (a)\\1 ^\\p{L}+$ ^(.{7})*$ a.{6}$ \
				^a{300}$ ^[^\\w]$ ^\\u{10FFFF}$""");

		private static final List<String> FORMATS = words("""
				date time date-time duration email hostname ipv4 ipv6 uuid uri iri-reference uri-template \
				json-pointer regex idn-hostname""");

		private static List<String> words(String text) {
			return List.of(text.split(" ", -1));
		}

		JsonNode root() {
			ObjectNode root = keywords(0);
			root.putObject("$defs").set("a", schema(1)).set("b", schema(1));
			return root;
		}

		private JsonNode schema(int depth) {
			return (depth > MAX_DEPTH || below(8) == 7) ? NODES.booleanNode(below(2) == 0) : keywords(depth);
		}

		private ObjectNode keywords(int depth) {
			ObjectNode schema = NODES.objectNode();
			for (int count = below(5); count > 0; count--) {
				String keyword = pick(KEYWORDS);
				schema.set(keyword, valueOf(keyword, depth + 1));
			}
			return schema;
		}

		private JsonNode valueOf(String keyword, int depth) {
			return switch (keyword) {
				case "type" -> list(() -> text(TYPES));
				case "enum" -> list(() -> constant(depth));
				case "const" -> constant(depth);
				case "$ref", "$dynamicRef" -> text(List.of("#/$defs/a", "#/$defs/b", "#", "#x"));
				case "$dynamicAnchor" -> NODES.stringNode("x");
				case "allOf", "anyOf", "oneOf", "prefixItems" -> list(() -> schema(depth));
				case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf" -> number(NUMBERS);
				case "pattern" -> text(PATTERNS);
				case "format" -> text(FORMATS);
				case "uniqueItems" -> NODES.booleanNode(true);
				case "required" -> list(() -> text(KEYS));
				case "properties", "dependentSchemas" -> map(KEYS, () -> schema(depth));
				case "patternProperties" -> map(PATTERNS, () -> schema(depth));
				case "dependentRequired" -> map(KEYS, () -> list(() -> text(KEYS)));
				default -> (keyword.startsWith("min") || keyword.startsWith("max")) ? number(COUNTS) : schema(depth);
			};
		}

		private JsonNode constant(int depth) {
			return switch (below((depth > MAX_DEPTH) ? 4 : 6)) {
				case 0 -> number(NUMBERS);
				case 1 -> text(KEYS);
				case 2 -> NODES.booleanNode(below(2) == 0);
				case 3 -> NODES.nullNode();
				case 4 -> list(() -> constant(depth + 3));
				default -> map(KEYS, () -> constant(depth + 3));
			};
		}

		/** Now and then long enough for the paths that large unions take. */
		private ArrayNode list(Supplier<JsonNode> item) {
			ArrayNode list = NODES.arrayNode();
			int size = below(32);
			for (int count = (size == 31) ? 18 : 1 + size % 3; count > 0; count--) {
				list.add(item.get());
			}
			return list;
		}

		private ObjectNode map(List<String> keys, Supplier<JsonNode> value) {
			ObjectNode map = NODES.objectNode();
			for (int count = 1 + below(3); count > 0; count--) {
				map.set(pick(keys), value.get());
			}
			return map;
		}

		private JsonNode text(List<String> choices) {
			return NODES.stringNode(pick(choices));
		}

		private JsonNode number(List<String> choices) {
			return NODES.numberNode(new BigDecimal(pick(choices)));
		}

		private String pick(List<String> choices) {
			return choices.get(below(choices.size()));
		}

		/** Zero once the bytes are used up, which ends every recursion. */
		private int below(int bound) {
			return this.bytes.hasRemaining() ? (this.bytes.get() & 0xFF) % bound : 0;
		}

	}

}

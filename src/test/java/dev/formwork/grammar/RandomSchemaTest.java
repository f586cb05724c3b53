package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.span.SpanFinder;
import dev.formwork.support.Bytes;
import dev.formwork.text.Vocabulary;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Tests random schemas in both directions against the validator, and every mask against a
 * replay of each token. {@code -Dfuzz.minutes=30} runs for so long instead of for a fixed
 * number of schemas, and {@code -Dfuzz.seed} says where to start.
 */
class RandomSchemaTest {

	private static final int SCHEMAS = 600;

	private static final int DOCUMENTS = 60;

	private static final int STEPS = 25;

	private static final int MAX_ARRANGEMENTS = 300;

	private static final String NUMBER_BYTES = "0123456789.eE+-";

	private static final GrammarOptions FLEXIBLE_ORDER = new GrammarOptions(Whitespace.FLEXIBLE, 40,
			PropertyOrder.FLEXIBLE, AdditionalProperties.SCHEMA);

	private static final JsonMapper JSON = JsonMapper.builder()
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	private final Map<String, Integer> counts = new TreeMap<>();

	@Test
	void grammarsAgreeWithTheValidatorAndMasksWithReplay() {
		long first = Long.getLong("fuzz.seed", 0);
		long minutes = Long.getLong("fuzz.minutes", 0);
		long deadline = System.nanoTime() + minutes * 60_000_000_000L;
		List<String> failures = new ArrayList<>();
		for (long seed = first; failures.size() < 12
				&& ((minutes > 0) ? System.nanoTime() < deadline : seed < first + SCHEMAS); seed++) {
			Random random = new Random(new SplittableRandom(seed).nextLong());
			RandomSchemas generator = new RandomSchemas(random);
			String schema = generator.schema();
			try {
				check(SchemaDocument.parse(schema, SchemaLimits.DEFAULTS), List.of(), generator, random);
				RandomNumbers numbers = new RandomNumbers(random);
				schema = numbers.schema();
				checkNumbers(SchemaDocument.parse(schema, SchemaLimits.DEFAULTS), numbers, random);
				generator = new RandomSchemas(random, true);
				List<String> texts = generator.texts();
				String verbatim = generator.schema();
				schema = verbatim + " with the texts " + texts;
				check(SchemaDocument.parse(verbatim, SchemaLimits.DEFAULTS), texts, generator, random);
			}
			catch (AssertionError | RuntimeException ex) {
				failures.add("seed " + seed + ": " + schema + "\n" + ex.toString().strip()
						+ ((ex instanceof AssertionError) ? "" : Arrays.stream(ex.getStackTrace()).limit(6).toList()));
				System.out.println(failures.getLast());
			}
		}
		System.out.println(counts);
		assertThat(String.join("\n\n", failures)).isEmpty();
		assertThat(counts.get("enforced")).as("fully enforced schemas")
			.isGreaterThan(10 * (counts.getOrDefault("relaxed", 0) + counts.getOrDefault("too complex", 0)));
		assertThat(counts.get("valid documents")).isGreaterThan(5 * counts.get("enforced"));
		assertThat(counts.get("masks in a span")).isGreaterThan(counts.get("enforced") / 2);
		assertThat(counts).containsKeys("documents that keep the flexible order only when rearranged", "valid numbers",
				"numerals that need an exponent");
	}

	private void check(SchemaDocument document, List<String> texts, RandomSchemas generator, Random random) {
		TokenIndex index = switch (random.nextInt(6)) {
			case 0 -> TestVocabularies.BYTE_LEVEL;
			case 1 -> TestVocabularies.BYTE_FALLBACK;
			default -> TestVocabularies.SMALL;
		};
		SpanFinder finder = new SpanFinder(texts);
		DocumentValidator validator = new DocumentValidator(document)
			.withSpans((value) -> finder.find(value).isPresent());
		QuotableText quotable = new QuotableText(texts);
		Grammar grammar = null;
		try {
			grammar = Grammar.compile(document, GrammarOptions.AS_THE_SPEC_READS, index).boundTo(quotable);
		}
		catch (SchemaException ex) {
			assertThat(ex.kind()).as(ex.getMessage()).isNotEqualTo(SchemaException.Kind.INVALID);
			if (ex.kind() == SchemaException.Kind.TOO_COMPLEX) {
				count("too complex");
				return;
			}
		}
		boolean exact = grammar == null || grammar.relaxed().isEmpty();
		count((grammar == null) ? "unsatisfiable" : exact ? "enforced" : "relaxed");
		Grammar flexible = (grammar == null) ? null
				: Grammar.compile(document, FLEXIBLE_ORDER, index).boundTo(quotable);
		for (int i = 0; i < DOCUMENTS; i++) {
			String text = generator.value(1 + random.nextInt(3));
			boolean valid = validator.check(text).isEmpty();
			count(valid ? "valid documents" : "invalid documents");
			if (valid || exact) {
				assertThat(grammar != null && Grammars.accepts(grammar, text)).as("accepts %s", text).isEqualTo(valid);
			}
			if (flexible != null && exact) {
				checkFlexibleOrder(flexible, text, valid);
			}
		}
		if (grammar != null) {
			walk(grammar, validator, random, "as the spec reads");
			walk(flexible, validator, random, "in flexible order");
			GrammarOptions options = new GrammarOptions(any(Whitespace.values(), random), random.nextBoolean() ? 40 : 2,
					any(PropertyOrder.values(), random), any(AdditionalProperties.values(), random));
			walk(Grammar.compile(document, options, index).boundTo(quotable), validator, random, options.toString());
		}
	}

	/** The order admits no invalid document, and loses no valid one. */
	private void checkFlexibleOrder(Grammar flexible, String text, boolean valid) {
		boolean accepted = Grammars.accepts(flexible, text);
		if (valid && !accepted) {
			List<String> arrangements = arrangements(JSON.readTree(text));
			if (arrangements.size() == MAX_ARRANGEMENTS) {
				return;
			}
			count("documents that keep the flexible order only when rearranged");
			accepted = arrangements.stream().anyMatch((arranged) -> Grammars.accepts(flexible, arranged));
		}
		assertThat(accepted).as("accepts %s in flexible order", text).isEqualTo(valid);
	}

	/** The value's texts with its keys in every order, as far as the limit. */
	private static List<String> arrangements(JsonNode value) {
		List<String> texts = List.of("");
		if (value.isArray()) {
			for (JsonNode item : value) {
				texts = joined(texts, arrangements(item));
			}
			return texts.stream().map((items) -> "[" + items + "]").toList();
		}
		return value.isObject() ? memberOrders(value, Set.copyOf(value.propertyNames())).stream()
			.map((members) -> "{" + members + "}")
			.toList() : List.of(value.toString());
	}

	private static List<String> memberOrders(JsonNode object, Set<String> keys) {
		return keys.isEmpty() ? List.of("") : keys.stream().flatMap((last) -> {
			Set<String> others = keys.stream().filter((key) -> !key.equals(last)).collect(Collectors.toSet());
			return joined(memberOrders(object, others),
					arrangements(object.get(last)).stream().map((value) -> "\"" + last + "\":" + value).toList())
				.stream();
		}).limit(MAX_ARRANGEMENTS).toList();
	}

	private static List<String> joined(List<String> heads, List<String> tails) {
		return heads.stream()
			.flatMap((head) -> tails.stream().map((tail) -> head.isEmpty() ? tail : head + "," + tail))
			.limit(MAX_ARRANGEMENTS)
			.toList();
	}

	private void checkNumbers(SchemaDocument document, RandomNumbers numbers, Random random) {
		DocumentValidator validator = new DocumentValidator(document);
		Grammar grammar = null;
		try {
			grammar = Grammar.compile(document, GrammarOptions.DEFAULTS, TestVocabularies.SMALL);
			assertThat(grammar.relaxed()).isEmpty();
		}
		catch (SchemaException ex) {
			assertThat(ex.kind()).as(ex.getMessage()).isEqualTo(SchemaException.Kind.UNSATISFIABLE);
		}
		for (int i = 0; i < DOCUMENTS; i++) {
			String text = numbers.number();
			boolean valid = validator.check(text).isEmpty();
			count(valid ? "valid numbers" : "invalid numbers");
			assertThat(grammar != null && Grammars.accepts(grammar, text)).as("accepts %s", text).isEqualTo(valid);
		}
		if (grammar != null) {
			walkNumber(grammar, validator, random);
		}
	}

	/** Goes on until no byte may come, which the caps on digits must bring about. */
	private void walkNumber(Grammar grammar, DocumentValidator validator, Random random) {
		Matcher matcher = grammar.newMatcher();
		ByteArrayOutputStream text = new ByteArrayOutputStream();
		boolean prefersDigits = random.nextInt(8) == 0;
		while (true) {
			String place = "after " + text.toString(StandardCharsets.UTF_8);
			replayedMask(matcher, grammar.index().vocabulary, place);
			assertEndingValidates(matcher, text, validator, place);
			assertEndingShrinks(matcher, place);
			if (matcher.needsExponent()) {
				count("numerals that need an exponent");
				assertThat(matcher.ending().bytes()).asString().as(place).contains("e");
			}
			List<Integer> allowed = NUMBER_BYTES.chars()
				.filter((b) -> matcher.copy().advance(Bytes.of(b)))
				.boxed()
				.toList();
			if (allowed.isEmpty()) {
				return;
			}
			List<Integer> digits = allowed.stream().filter(Bytes::isDigit).toList();
			List<Integer> choices = (prefersDigits && !digits.isEmpty()) ? digits
					: (prefersDigits && allowed.contains((int) '.')) ? List.of((int) '.') : allowed;
			int b = choices.get(random.nextInt(choices.size()));
			assertThat(matcher.advance(Bytes.of(b))).isTrue();
			text.write(b);
			assertThat(text.size()).as(place).isLessThan(100);
		}
	}

	/** A budget that had room for an ending must still have it along the way. */
	private static void assertEndingShrinks(Matcher matcher, String place) {
		byte[] ending = matcher.ending().bytes();
		Matcher further = matcher.copy();
		if (ending.length > 0 && further.advance(Bytes.of(ending[0]))) {
			assertThat(further.endingLength()).as("ending %s", place).isLessThan(ending.length);
		}
	}

	private void walk(Grammar grammar, DocumentValidator validator, Random random, String options) {
		Vocabulary vocabulary = grammar.index().vocabulary;
		Matcher matcher = grammar.newMatcher();
		ByteArrayOutputStream text = new ByteArrayOutputStream();
		for (int step = 0; step < STEPS; step++) {
			String place = options + " after " + text.toString(StandardCharsets.UTF_8);
			int[] allowed = replayedMask(matcher, vocabulary, place);
			assertEndingValidates(matcher, text, grammar.relaxed().isEmpty() ? validator : null, place);
			assertThat(matcher.expected()).as(place).isNotEmpty();
			count(matcher.expected().contains("text from the messages") ? "masks in a span" : "other masks");
			assertThat(matcher.isFinished()).as(place).isEqualTo(allowed.length == 0);
			if (allowed.length == 0) {
				return;
			}
			byte[] bytes = vocabulary.bytes(allowed[random.nextInt(allowed.length)]);
			// Left to chance, a walk would stay in its first string or its whitespace.
			for (int i = 0; i < 6
					&& new String(bytes, StandardCharsets.ISO_8859_1).matches("(?s)[^\"\\[\\]{},]*"); i++) {
				bytes = vocabulary.bytes(allowed[random.nextInt(allowed.length)]);
			}
			assertThat(matcher.advance(bytes)).as(place).isTrue();
			text.writeBytes(bytes);
		}
	}

	/** The text tokens of the mask, having checked every token against a replay. */
	private int[] replayedMask(Matcher matcher, Vocabulary vocabulary, String place) {
		count("masks");
		TokenMask mask = matcher.mask();
		assertThat(mask.count()).as("size of the mask %s", place).isPositive();
		int[] allowed = new int[vocabulary.size()];
		int size = 0;
		for (int token = 0; token < vocabulary.size(); token++) {
			boolean replayed = vocabulary.isEnd(token) ? matcher.canEnd() : matcher.copy().advance(token);
			if (mask.allows(token) != replayed) {
				throw new AssertionError("The mask " + (replayed ? "lacks <" : "has <")
						+ new String(vocabulary.bytes(token), StandardCharsets.UTF_8) + "> " + place);
			}
			allowed[size] = token;
			size += (replayed && vocabulary.isText(token)) ? 1 : 0;
		}
		return Arrays.copyOf(allowed, size);
	}

	private static void assertEndingValidates(Matcher matcher, ByteArrayOutputStream text, DocumentValidator validator,
			String place) {
		Matcher ended = matcher.copy();
		assertThat(ended.advance(matcher.ending().bytes()) && ended.canEnd()).as("ending %s", place).isTrue();
		if (matcher.endingLength() <= 64) {
			assertThat(SharedEndingsTest.describe(matcher.endingInParts())).as("parts %s", place)
				.isEqualTo(SharedEndingsTest.describe(new EndingPart(matcher.ending(), null)));
		}
		ByteArrayOutputStream whole = new ByteArrayOutputStream();
		whole.writeBytes(text.toByteArray());
		whole.writeBytes(matcher.ending().bytes());
		if (validator != null) {
			String document = whole.toString(StandardCharsets.UTF_8);
			assertThat(validator.check(document)).as("%s, ended as %s", place, document).isEmpty();
		}
	}

	private static <T> T any(T[] choices, Random random) {
		return choices[random.nextInt(choices.length)];
	}

	private void count(String what) {
		counts.merge(what, 1, Integer::sum);
	}

}

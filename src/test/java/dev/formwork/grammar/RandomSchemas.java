package dev.formwork.grammar;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Draws 2020-12 schemas over every keyword, and documents to try on them. Both come from
 * the same few keys, words and numbers, so that keywords collide and documents often
 * pass.
 */
final class RandomSchemas {

	private static final List<String> KEYS = List.of("a", "b", "c", "ab", "x1", "é");

	private static final List<String> WORDS = List.of("", "a", "b", "ab", "abc", "aa", "A", "1", "a-1", "é", "😀",
			"a\\\"", "\\n", "2024-02-29", "1.2.3.4", "a@b.co");

	private static final List<String> NUMBERS = List.of("0", "1", "2", "3", "5", "6", "10", "12", "100", "-1", "-2",
			"-15", "0.5", "1.5", "0.25", "-0.5", "2.75", "0.1");

	private static final List<String> PATTERNS = List.of("a", "^a", "b$", "^[ab]$", "^[a-c]*$", "^(ab)+$", "^.{1,2}$",
			"^[^a]", "\\\\d", "^(?!a)", "^(?=.*b)[a-c]+$", "^\\\\p{L}+$", "^x\\\\d$", "^$", "\\\\ba\\\\b", "(?<!a)b",
			"^(a|b|é|😀){2}$", "^[\\\\w-]{2,5}$");

	private static final List<String> FORMATS = List.of("date", "date-time", "time", "duration", "email", "hostname",
			"ipv4", "ipv6", "uuid", "uri", "uri-reference", "iri", "iri-reference", "uri-template", "json-pointer");

	private static final List<String> TYPES = List.of("null", "boolean", "integer", "number", "string", "array",
			"object");

	private static final List<String> SCALAR_KEYWORDS = List.of("minimum", "maximum", "exclusiveMinimum",
			"exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern", "pattern", "format");

	private static final List<String> ARRAY_KEYWORDS = List.of("items", "items", "prefixItems", "minItems", "maxItems",
			"contains", "uniqueItems", "unevaluatedItems");

	private static final List<String> OBJECT_KEYWORDS = List.of("properties", "properties", "properties", "required",
			"required", "additionalProperties", "patternProperties", "propertyNames", "minProperties", "maxProperties",
			"dependentRequired", "dependentSchemas", "unevaluatedProperties");

	private static final List<String> COMBINATORS = List.of("allOf", "anyOf", "oneOf", "oneOf", "not", "if", "$ref",
			"enum", "const");

	private final Random random;

	/** References are drawn only once the definitions are done, or below a member. */
	private boolean inDefinition;

	/** If so, a whole number keeps its plain spelling. */
	private boolean mentionsInteger;

	/** Whether subschemas get {@code x-verbatim}. */
	private final boolean verbatim;

	RandomSchemas(Random random) {
		this(random, false);
	}

	RandomSchemas(Random random, boolean verbatim) {
		this.random = random;
		this.verbatim = verbatim;
	}

	/** Messages for {@code x-verbatim}, made of the words that documents have. */
	List<String> texts() {
		return IntStream.range(0, random.nextInt(1, 3))
			.mapToObj((_) -> IntStream.range(0, random.nextInt(8))
				.mapToObj((_) -> pick(WORDS).translateEscapes() + pick(List.of(" ", " ", " ", "", ",", "\\")))
				.collect(Collectors.joining()))
			.toList();
	}

	String schema() {
		Theme theme = pick(List.of(Theme.values()));
		inDefinition = true;
		String definition = schema(theme, 2, false);
		inDefinition = false;
		Map<String, String> root = (verbatim && theme == Theme.SCALAR) ? arrayOfStrings()
				: keywords(theme, 2 + random.nextInt(2), false);
		root.put("$defs", "{\"d\":" + definition + "}");
		String schema = object(root);
		mentionsInteger = schema.contains("integer");
		return schema;
	}

	/**
	 * Left to chance, few walks would meet a span, and fewer one that must not repeat.
	 */
	private Map<String, String> arrayOfStrings() {
		Map<String, String> item = keywords(Theme.SCALAR, 1, true);
		item.put("type", quoted("string"));
		Map<String, String> array = new LinkedHashMap<>();
		array.put("type", quoted("array"));
		array.put("items", object(item));
		array.put("minItems", "" + random.nextInt(4));
		array.put("uniqueItems", "" + random.nextBoolean());
		return array;
	}

	private String schema(Theme theme, int depth, boolean belowMember) {
		return (random.nextInt(12) == 0) ? Boolean.toString(random.nextBoolean())
				: object(keywords(theme, depth, belowMember));
	}

	private String member(int depth) {
		return schema((depth <= 0 || random.nextBoolean()) ? Theme.SCALAR : pick(List.of(Theme.values())), depth, true);
	}

	private Map<String, String> keywords(Theme theme, int depth, boolean belowMember) {
		Map<String, String> keywords = new LinkedHashMap<>();
		if (random.nextInt(3) > 0) {
			keywords.put("type", (random.nextInt(6) == 0) ? strings(TYPES, 3) : quoted(
					(theme == Theme.SCALAR) ? pick(TYPES.subList(0, 5)) : (theme == Theme.ARRAY) ? "array" : "object"));
		}
		if (verbatim && theme == Theme.SCALAR && random.nextInt(3) > 0) {
			keywords.put("x-verbatim", "true");
			keywords.computeIfPresent("type", (_, type) -> random.nextBoolean() ? type : quoted("string"));
		}
		for (int count = random.nextInt((theme == Theme.SCALAR) ? 3 : 4)
				+ Math.min(1, Math.max(0, depth)); count > 0; count--) {
			String keyword = (random.nextInt(3) == 0)
					? pick(COMBINATORS.subList((depth > 0) ? 0 : 6, COMBINATORS.size())) : pick((theme == Theme.SCALAR)
							? SCALAR_KEYWORDS : (theme == Theme.ARRAY) ? ARRAY_KEYWORDS : OBJECT_KEYWORDS);
			add(keyword, keywords, () -> schema(theme, depth - 1, belowMember), depth - 1, belowMember);
		}
		return keywords;
	}

	private void add(String keyword, Map<String, String> keywords, Supplier<String> inPlace, int depth,
			boolean belowMember) {
		boolean refers = keyword.equals("$ref");
		if ((refers && inDefinition && !belowMember) || (depth < -1 && !SCALAR_KEYWORDS.contains(keyword))) {
			return;
		}
		keywords.put(keyword, switch (keyword) {
			case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum" -> pick(NUMBERS);
			case "multipleOf" -> pick(List.of("1", "2", "3", "5", "0.5", "0.25", "0.1", "1.5"));
			case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties" ->
				"" + random.nextInt(4);
			case "pattern" -> quoted(pick(PATTERNS));
			case "format" -> quoted(pick(FORMATS));
			case "uniqueItems" -> "true";
			case "items", "contains" -> member(depth);
			case "additionalProperties", "unevaluatedProperties", "unevaluatedItems" ->
				random.nextBoolean() ? "false" : member(depth);
			case "propertyNames" -> pick(List.of("{\"pattern\":" + quoted(pick(PATTERNS)) + "}", "{\"maxLength\":1}",
					"{\"enum\":" + strings(KEYS, 3) + "}", "{\"not\":{\"const\":\"a\"}}"));
			case "prefixItems" -> array(1, 3, () -> member(depth));
			case "properties" -> byKey(KEYS, 3, () -> member(depth));
			case "patternProperties" -> byKey(PATTERNS, 2, () -> member(depth));
			case "required" -> strings(KEYS, 2);
			case "dependentRequired" -> byKey(KEYS, 2, () -> strings(KEYS, 2));
			case "dependentSchemas" -> byKey(KEYS, 2, inPlace);
			case "allOf", "anyOf", "oneOf" -> array(2, 3, inPlace);
			case "not", "if" -> inPlace.get();
			case "$ref" -> (belowMember && random.nextBoolean()) ? "\"#\"" : "\"#/$defs/d\"";
			case "enum" -> array(1, 5, () -> value(random.nextInt(2)));
			case "const" -> value(random.nextInt(2));
			default -> throw new IllegalArgumentException(keyword);
		});
		for (String companion : keyword.equals("if") ? List.of("then", "else")
				: keyword.equals("contains") ? List.of("minContains", "maxContains") : List.<String>of()) {
			if (random.nextInt(keyword.equals("if") ? 4 : 2) > 0) {
				keywords.put(companion, keyword.equals("if") ? inPlace.get() : "" + random.nextInt(3));
			}
		}
	}

	/** A document that none of the narrowings in spelling applies to. */
	String value(int depth) {
		return switch (random.nextInt((depth > 0) ? 9 : 5)) {
			case 0 -> pick(List.of("null", "true", "false"));
			case 1, 2 -> number();
			case 3, 4 -> quoted(pick(WORDS));
			case 5, 6 -> array(0, 3, () -> value(depth - 1 - random.nextInt(2)));
			default -> (random.nextInt(8) == 0) ? "{}" : byKey(KEYS, 3, () -> value(depth - 1 - random.nextInt(2)));
		};
	}

	private String number() {
		BigDecimal number = new BigDecimal(pick(NUMBERS));
		boolean plain = random.nextBoolean() || (mentionsInteger && number.scale() == 0);
		return plain ? number.toPlainString() : RandomNumbers.withExponent(number, random);
	}

	private String array(int min, int max, Supplier<String> item) {
		return IntStream.range(0, random.nextInt(min, max + 1))
			.mapToObj((_) -> item.get())
			.collect(Collectors.joining(",", "[", "]"));
	}

	private String byKey(List<String> keys, int max, Supplier<String> value) {
		Map<String, String> members = new LinkedHashMap<>();
		some(keys, max).forEach((key) -> members.put(key, value.get()));
		return object(members);
	}

	private String strings(List<String> choices, int max) {
		return some(choices, max).stream().map(RandomSchemas::quoted).collect(Collectors.joining(",", "[", "]"));
	}

	private List<String> some(List<String> choices, int max) {
		List<String> shuffled = new ArrayList<>(choices);
		Collections.shuffle(shuffled, random);
		return shuffled.subList(0, 1 + random.nextInt(max));
	}

	private static String object(Map<String, String> members) {
		return members.entrySet()
			.stream()
			.map((member) -> quoted(member.getKey()) + ":" + member.getValue())
			.collect(Collectors.joining(",", "{", "}"));
	}

	private static String quoted(String text) {
		return "\"" + text + "\"";
	}

	private <T> T pick(List<T> choices) {
		return choices.get(random.nextInt(choices.size()));
	}

	private enum Theme {

		SCALAR, ARRAY, OBJECT

	}

}

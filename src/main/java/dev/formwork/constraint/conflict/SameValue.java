package dev.formwork.constraint.conflict;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.constraint.conflict.WantedValue.Kind;
import tools.jackson.databind.JsonNode;

/**
 * Decides whether what a model wanted is only another spelling of what it wrote, as
 * {@code "25"} is of {@code 25}, and {@code "In progress"} of {@code "in_progress"}.
 */
final class SameValue {

	private static final Set<String> NOTHING = Set.of("", "null", "none", "nil", "n/a");

	private static final Set<String> TRUE = Set.of("true", "yes", "1");

	private static final Set<String> FALSE = Set.of("false", "no", "0");

	/** What separates or encloses the parts of a text, and says nothing itself. */
	private static final Pattern SEPARATORS = Pattern.compile("[\\s\\p{Z}\\p{Pd}_()\"'’,]++|\\.$");

	private static final Pattern WORD_END = Pattern.compile("[.:;!]?\\s");

	/** A number, a word, or one letter of a script that may have no spaces. */
	private static final Pattern WORD = Pattern
		.compile("(?:\\B-)?\\d++(?:[.,]\\d++)*+|[\\p{IsLatin}\\p{IsCyrillic}\\p{IsGreek}]++|\\p{L}");

	/** A dash that is a sign, as in {@code A-} or {@code -5 C}. */
	private static final Pattern MINUS = Pattern.compile("^-\\d|\\w-$");

	private static final int MOST_WORDS_IN_LABEL = 12;

	private SameValue() {
	}

	static boolean test(WantedValue wanted, JsonNode written) {
		String text = wanted.text();
		if (wanted.kind() == Kind.CONTAINER || written.isContainer()) {
			return losesNoScalar(wanted, written);
		}
		if (written.isNull() || written.isBoolean()) {
			Set<String> spellings = written.isNull() ? NOTHING : written.booleanValue() ? TRUE : FALSE;
			return spellings.stream().anyMatch((spelling) -> isSameText(wanted, spelling));
		}
		if (written.isNumber()) {
			return Quantities.means(text, written.decimalValue())
					|| (!wanted.whole() && written.decimalValue().toPlainString().startsWith(text));
		}
		String string = written.stringValue();
		if (isNull(wanted)) {
			return string.isEmpty();
		}
		if (Quantities.isNumeral(text) && Quantities.isNumeral(string) && wanted.whole()) {
			return Quantities.areEqual(text, string);
		}
		// Padding, as for minLength or uniqueItems, is no spelling.
		boolean padded = wanted.whole() && string.length() > text.length() && string.startsWith(text);
		boolean otherSign = wanted.whole() && MINUS.matcher(text).find() != MINUS.matcher(string).find();
		return (isSameText(wanted, string) && !padded && !otherSign) || Moments.means(text, string);
	}

	private static boolean isNull(WantedValue wanted) {
		return wanted.kind() == Kind.NOTHING || (wanted.kind() == Kind.WORD && NOTHING.contains(fold(wanted.text())));
	}

	private static boolean isSameText(WantedValue wanted, String written) {
		return wanted.whole() ? fold(written).equals(fold(wanted.text()))
				: fold(written).startsWith(fold(wanted.text()));
	}

	/**
	 * Where one of the two is a container, the shapes differ anyway, as
	 * {@code ["red", "blue"]} does from {@code "red, blue"}.
	 */
	private static boolean losesNoScalar(WantedValue wanted, JsonNode written) {
		String allText = scalarsOf(written).map((scalar) -> fold(scalar.asString(""))).collect(Collectors.joining());
		boolean wantsNothing = (wanted.kind() == Kind.CONTAINER) ? wanted.whole() && wanted.scalars().isEmpty()
				: wanted.whole() && NOTHING.contains(fold(wanted.text()));
		if (wantsNothing) {
			return NOTHING.contains(allText);
		}
		return ((wanted.kind() == Kind.CONTAINER) ? wanted.scalars().stream() : Stream.of(wanted))
			.allMatch((scalar) -> allText.contains(fold(scalar.text()))
					|| scalarsOf(written).anyMatch((other) -> test(scalar, other)));
	}

	private static Stream<JsonNode> scalarsOf(JsonNode value) {
		return value.isContainer() ? value.valueStream().flatMap(SameValue::scalarsOf) : Stream.of(value);
	}

	/** Whether the text has the value among other words, as a sentence may. */
	static boolean mentions(String text, JsonNode written) {
		return words(text).contains(words(written.asString("")));
	}

	/** Each between two spaces. */
	private static String words(String text) {
		return WORD.matcher(text.toLowerCase(Locale.ROOT))
			.results()
			.map((word) -> word.group().replace(",", "") + " ")
			.collect(Collectors.joining("", " ", ""));
	}

	/** Whether the text's first words are this string. */
	static boolean opensWith(String text, JsonNode written) {
		String string = fold(written.stringValue(""));
		return !string.isEmpty() && WORD_END.matcher(text)
			.results()
			.limit(MOST_WORDS_IN_LABEL)
			.anyMatch((end) -> fold(text.substring(0, end.start())).equals(string));
	}

	private static String fold(String text) {
		return SEPARATORS.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT))
			.replaceAll("");
	}

}

package dev.formwork.constraint.conflict;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a number as people write it: {@code $1,250.00}, {@code 7,5 h}, {@code 2 million}.
 */
final class Quantities {

	/** Arithmetic on a longer text could take any time. */
	private static final int LONGEST = 200;

	private static final String NUMBER = "(?<sign>[-−]?)\\p{Sc}?(?<digits>\\.?\\d(?:\\d|[.,]\\d|[ '_](?=\\d{3}))*+)"
			+ "(?<exponent>[eE][-+]?\\d{1,3}(?!\\d))?";

	private static final Pattern IN_TEXT = Pattern.compile(NUMBER + "(?: ?(?<scale>%|\\p{L}++))?");

	private static final Pattern ALONE = Pattern.compile("\\+?" + NUMBER + " ?(?<scale>%|\\p{Sc})?");

	private static final Pattern DECIMAL_POINT = Pattern.compile("\\d{1,3}(,\\d{3})+(\\.\\d+)?|\\d*\\.?\\d+");

	private static final Map<String, Integer> POWERS = Map.of("%", -2, "percent", -2, "k", 3, "thousand", 3, "m", 6,
			"million", 6, "bn", 9, "billion", 9, "trillion", 12);

	private static final List<String> SMALL_NUMBERS = List.of("zero", "one", "two", "three", "four", "five", "six",
			"seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen",
			"seventeen", "eighteen", "nineteen", "twenty");

	private Quantities() {
	}

	/** Whether the text has one number, whatever its unit, and that may be this one. */
	static boolean means(String text, BigDecimal number) {
		return readings(text).anyMatch((reading) -> reading.compareTo(number) == 0);
	}

	/**
	 * Whether the text is a number and nothing else, but for a currency or percent sign.
	 */
	static boolean isNumeral(String text) {
		return text.length() <= LONGEST && ALONE.matcher(text.strip()).matches()
				&& readings(text).findAny().isPresent();
	}

	static Optional<BigDecimal> numberIn(String text) {
		return readings(text).findFirst();
	}

	static boolean areEqual(String numeral, String other) {
		return numberIn(other).filter((number) -> means(numeral, number)).isPresent();
	}

	/** The likeliest comes first. */
	private static Stream<BigDecimal> readings(String text) {
		List<MatchResult> numbers = (text.length() <= LONGEST) ? IN_TEXT.matcher(text).results().toList() : List.of();
		if (numbers.size() != 1) {
			int small = SMALL_NUMBERS.indexOf(text.strip().toLowerCase(Locale.ROOT));
			return (small >= 0) ? Stream.of(BigDecimal.valueOf(small)) : Stream.empty();
		}
		MatchResult number = numbers.getFirst();
		String digits = number.group("digits").replaceAll("[ '_]", "");
		String decimalComma = digits.replace(',', ';').replace('.', ',').replace(';', '.');
		String sign = number.group("sign").isEmpty() ? "" : "-";
		String exponent = Optional.ofNullable(number.group("exponent")).orElse("");
		int power = Optional.ofNullable(number.group("scale"))
			.map((scale) -> POWERS.get(scale.toLowerCase(Locale.ROOT)))
			.orElse(0);
		return Stream.of(digits, decimalComma)
			.filter(DECIMAL_POINT.asMatchPredicate())
			// "1.250" with the point as a separator would hide that 1.25 became 1250.
			.limit(1)
			.map((plain) -> new BigDecimal(sign + plain.replace(",", "") + exponent))
			.flatMap((value) -> Stream.of(value, value.scaleByPowerOfTen(power)));
	}

}

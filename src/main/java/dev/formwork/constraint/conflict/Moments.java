package dev.formwork.constraint.conflict;

import java.time.Month;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compares a date or a time as people write it, such as {@code 25.12.2023} or
 * {@code 2:30 pm}, with one in RFC 3339's form.
 */
final class Moments {

	private static final Pattern RFC_3339 = Pattern
		.compile("(?<date>\\d{4}-\\d\\d-\\d\\d)?[Tt ]?(?<time>\\d\\d:\\d\\d[-+:.\\dZz]*+)?");

	private static final Pattern PART = Pattern.compile("\\d++|\\p{L}++");

	private static final int DATE_PARTS = 3;

	private static final int LONGEST = 100;

	private Moments() {
	}

	/**
	 * Whether both have the same numbers, the date's in any order, and nothing more but
	 * zeros. Which of two numbers is the day is for the model to know.
	 */
	static boolean means(String text, String written) {
		Matcher form = RFC_3339.matcher(written);
		if (written.isEmpty() || text.length() > LONGEST || !form.matches()) {
			return false;
		}
		List<String> wanted = numbersIn(text);
		List<String> found = numbersIn(written);
		boolean hasDate = wanted.size() >= DATE_PARTS && form.group("date") != null;
		for (int i = 0; hasDate && i < DATE_PARTS; i++) {
			String part = found.removeFirst();
			List<String> date = wanted.subList(0, DATE_PARTS - i);
			// A year may be written with two digits.
			if (!date.remove(part) && !(part.length() == 4 && date.remove(withoutLeadingZeros(part.substring(2))))) {
				return false;
			}
		}
		if (!wanted.isEmpty() && text.toLowerCase(Locale.ROOT).matches(".*\\d ?[ap]\\.?m\\b.*")) {
			int noon = text.toLowerCase(Locale.ROOT).matches(".*\\d ?p.*") ? 12 : 0;
			String hour = wanted.getFirst();
			wanted.set(0, (hour.length() > 2) ? hour : String.valueOf(Integer.parseInt(hour) % 12 + noon));
		}
		return (hasDate || !wanted.isEmpty()) && withoutTrailingZeros(wanted).equals(withoutTrailingZeros(found));
	}

	/** Each without its leading zeros. An English month's name counts as its number. */
	private static List<String> numbersIn(String text) {
		List<String> numbers = new ArrayList<>();
		for (String part : PART.matcher(text).results().map(MatchResult::group).toList()) {
			if (Character.isDigit(part.charAt(0))) {
				numbers.add(withoutLeadingZeros(part));
			}
			for (Month month : Month.values()) {
				if (part.length() >= 3 && month.name().startsWith(part.toUpperCase(Locale.ROOT))) {
					numbers.add(String.valueOf(month.getValue()));
				}
			}
		}
		return numbers;
	}

	private static String withoutLeadingZeros(String digits) {
		return digits.replaceFirst("^0+(?=\\d)", "");
	}

	private static List<String> withoutTrailingZeros(List<String> numbers) {
		int end = numbers.size();
		while (end > 0 && numbers.get(end - 1).equals("0")) {
			end--;
		}
		return numbers.subList(0, end);
	}

}

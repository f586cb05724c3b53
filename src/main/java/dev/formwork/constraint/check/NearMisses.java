package dev.formwork.constraint.check;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Formats;
import dev.formwork.schema.KeywordNames;

/**
 * Finds the name that an unknown one was probably meant to be: the same but for case and
 * punctuation, one slip of the finger away, or what other libraries call it.
 */
final class NearMisses {

	static final NearMisses KEYWORDS = new NearMisses(KeywordNames.ALL,
			Map.of("min", "minimum", "max", "maximum", "regex", "pattern", "regexp", "pattern", "minlen", "minLength",
					"maxlen", "maxLength", "unique", "uniqueItems", "choices", "enum", "property", "properties",
					"verbatim", KeywordNames.VERBATIM),
			Set.of("example", "schema", "cost", "when"));

	static final NearMisses FORMATS = new NearMisses(Formats.names(),
			Map.of("url", "uri", "guid", "uuid", "timestamp", "date-time", "mail", "email", "ipaddress", "ipv4"),
			Set.of());

	/** Among shorter names, one slip leads from any word to another. */
	private static final int SHORTEST_WITH_SLIP = 4;

	private static final int LONGEST_NAME = 40;

	private final Set<String> known;

	private final Map<String, String> byLetters = new LinkedHashMap<>();

	private final Map<String, String> synonyms;

	/**
	 * @param meant names that are close to a known one, and in use for something else
	 */
	private NearMisses(List<String> names, Map<String, String> synonyms, Set<String> meant) {
		this.known = new HashSet<>(names);
		this.known.addAll(meant);
		names.forEach((name) -> this.byLetters.putIfAbsent(letters(name), name));
		this.synonyms = synonyms;
	}

	Optional<String> meantBy(String name) {
		// These prefixes mark an extension, and a keyword that was switched off on
		// purpose.
		if (this.known.contains(name) || name.startsWith("x-") || name.startsWith("_")
				|| name.length() > LONGEST_NAME) {
			return Optional.empty();
		}
		WorkBudget.charge(4L * this.byLetters.size());
		String letters = letters(name);
		return Optional.ofNullable(this.byLetters.getOrDefault(letters, this.synonyms.get(letters)))
			.or(() -> this.byLetters.entrySet()
				.stream()
				.filter((entry) -> entry.getKey().length() >= SHORTEST_WITH_SLIP
						&& oneSlipApart(letters, entry.getKey()))
				.map(Map.Entry::getValue)
				.findFirst());
	}

	private static String letters(String name) {
		return name.toLowerCase(Locale.ROOT).replaceAll("[-_$ ]", "");
	}

	/** A letter is missing, added or wrong, or two have changed places. */
	private static boolean oneSlipApart(String a, String b) {
		int shorter = Math.min(a.length(), b.length());
		int start = 0;
		while (start < shorter && a.charAt(start) == b.charAt(start)) {
			start++;
		}
		int end = 0;
		while (start + end < shorter && a.charAt(a.length() - 1 - end) == b.charAt(b.length() - 1 - end)) {
			end++;
		}
		int restOfA = a.length() - start - end;
		int restOfB = b.length() - start - end;
		return Math.max(restOfA, restOfB) <= 1 || (restOfA == 2 && restOfB == 2
				&& a.charAt(start) == b.charAt(start + 1) && a.charAt(start + 1) == b.charAt(start));
	}

}

package dev.formwork.grammar;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * Lists the values that may stand at one place, if the schema names each of them: an
 * {@code enum}, a union of constants, a boolean, and any of these with {@code null}.
 */
final class ListedValues {

	private ListedValues() {
	}

	/** As {@link Matcher#listedValues}. */
	static List<String> at(@Nullable ValueStart start, int most) {
		if (start == null || start.rules().stream().anyMatch((rule) -> rule.arrays.length + rule.objects.length > 0)) {
			return List.of();
		}
		Set<String> values = new LinkedHashSet<>();
		if (!addStrings(start, most, values) || !addNumbers(start, most, values)) {
			return List.of();
		}
		for (char first : "tfn".toCharArray()) {
			if (start.stepNonWhitespace(first) != null) {
				values.add(LiteralState.spelling(first));
			}
		}
		return (values.size() <= most) ? List.copyOf(values) : List.of();
	}

	/** Returns false if the strings are no list, or too long a one. */
	private static boolean addStrings(ValueStart start, int most, Set<String> values) {
		if (start.stepNonWhitespace('"') instanceof StringState string) {
			for (StringCandidate candidate : string.candidates) {
				if (!(candidate instanceof WordCandidate words) || values.size() > most) {
					return false;
				}
				for (String word : words.someWords(most + 1)) {
					WorkBudget.charge(1 + word.length());
					values.add('"' + new String(JsonChars.spellAndClose(word), StandardCharsets.UTF_8));
				}
			}
		}
		return true;
	}

	private static boolean addNumbers(ValueStart start, int most, Set<String> values) {
		for (ValueRule rule : start.rules()) {
			for (NumberRule numbers : rule.numbers) {
				Collection<BigDecimal> listed = numbers.listedValues();
				if (listed == null || listed.size() > most || values.size() > most) {
					return false;
				}
				WorkBudget.charge(10L * listed.size());
				listed.forEach((number) -> values.add(spell(number)));
			}
		}
		return true;
	}

	/** Keeps an exponent only where plain digits would be many. */
	private static String spell(BigDecimal number) {
		return (Math.abs((long) number.scale()) <= 20) ? number.toPlainString() : number.toString();
	}

}

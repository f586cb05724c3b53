package dev.formwork.automaton;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * What Rust's {@code regex} crate and Python's {@code re} read otherwise than ECMA-262
 * does.
 */
final class RustSyntax {

	static final CodePointSet DOT = CodePointSet.of('\n').complement();

	private static final Pattern CODE_POINT = Pattern.compile("[xU]\\{(\\p{XDigit}{1,8})}|U(\\p{XDigit}{8})");

	private static final Pattern ONE_LETTER_PROPERTY = Pattern.compile("[pP][A-Z]");

	/** The escapes with a letter that mean the same in all three dialects. */
	private static final Pattern COMMON = Pattern
		.compile("[fnrtvpP0]|x\\p{XDigit}{2}|u(\\p{XDigit}{4}|\\{\\p{XDigit}{1,6}})");

	private static final Map<Character, CodePointSet> CLASSES = new ConcurrentHashMap<>();

	private RustSyntax() {
	}

	/**
	 * Reads the escape whose backslash stands just before {@code start}.
	 * @return null if ECMA-262 reads it alike
	 */
	static @Nullable Escape escapeAt(String source, int start, WorkBudget budget) {
		char letter = (start < source.length()) ? source.charAt(start) : ' ';
		if ("dswDSW".indexOf(letter) >= 0) {
			CodePointSet set = CLASSES.computeIfAbsent(letter, RustSyntax::shorthand);
			budget.spend(set.boundaries().length);
			return new Escape(set, start + 1);
		}
		Matcher escape = CODE_POINT.matcher(source).region(start, source.length());
		if (escape.lookingAt()) {
			long point = Long.parseLong(Objects.requireNonNullElse(escape.group(1), escape.group(2)), 16);
			if (point > Character.MAX_CODE_POINT) {
				throw new PatternSyntaxException("there is no such code point", source, start);
			}
			return new Escape(CodePointSet.of((int) point), escape.end());
		}
		CodePointSet property = escape.usePattern(ONE_LETTER_PROPERTY).lookingAt()
				? UnicodeProperties.named(escape.group().substring(1)) : null;
		if (property != null) {
			budget.spend(property.boundaries().length);
			return new Escape((letter == 'p') ? property : property.complement(), escape.end());
		}
		if (letter == 'a') {
			return new Escape(CodePointSet.of(7), start + 1);
		}
		if (letter < 0x80 && Character.isLetterOrDigit(letter) && !escape.usePattern(COMMON).lookingAt()) {
			throw new PatternSyntaxException("\\" + letter + " begins no escape", source, start);
		}
		return null;
	}

	private static CodePointSet shorthand(char letter) {
		String properties = switch (Character.toLowerCase(letter)) {
			case 'd' -> "Nd";
			case 's' -> "WSpace";
			default -> "Alpha M Nd Pc Join_C";
		};
		CodePointSet set = CodePointSet.union(Stream.of(properties.split(" "))
			.map((name) -> Objects.requireNonNull(UnicodeProperties.named(name)))
			.toList());
		return Character.isUpperCase(letter) ? set.complement() : set;
	}

	/**
	 * @param end where the pattern goes on
	 */
	record Escape(CodePointSet set, int end) {
	}

}

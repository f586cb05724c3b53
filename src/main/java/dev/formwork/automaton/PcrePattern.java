package dev.formwork.automaton;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

import dev.formwork.support.Internal;

/**
 * Rewrites a pattern that was written for PCRE, so that it says the same in ECMA-262.
 * Atomic groups and possessive quantifiers have no such spelling. They stay as they are,
 * and the parser reads them.
 * <p>
 * Some spellings are legal here with another meaning, such as {@code \h} and
 * {@code []a]}. They get PCRE's meaning only in a pattern that shows by one of the
 * {@link Rewritten#constructs() constructs} that it is PCRE's.
 */
@Internal
public final class PcrePattern {

	private static final int STEPS_PER_TOKEN = 6;

	/**
	 * Each value lists the first and the last character of each of the class's ranges.
	 */
	private static final Map<String, String> POSIX_CLASSES = Map.ofEntries(Map.entry("alnum", "09AZaz"),
			Map.entry("alpha", "AZaz"), Map.entry("ascii", "\0\177"), Map.entry("blank", "\t\t  "),
			Map.entry("cntrl", "\0\37\177\177"), Map.entry("digit", "09"), Map.entry("graph", "!~"),
			Map.entry("lower", "az"), Map.entry("print", " ~"), Map.entry("punct", "!/:@[`{~"),
			Map.entry("space", "\t\r  "), Map.entry("upper", "AZ"), Map.entry("word", "09AZ__az"),
			Map.entry("xdigit", "09AFaf"));

	private static final CodePointSet HORIZONTAL_SPACE = CodePointSet
		.ranges("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000");

	private static final String SYNTAX_CHARACTERS = "^$\\.*+?()[]{}|/";

	private static final Pattern POSIX_CLASS = Pattern.compile("\\[:(\\^?)([A-Za-z]{1,20}):]");

	private static final Pattern WORD_EDGE = Pattern.compile("\\[\\[:([<>]):]]");

	private static final Pattern FLAGS = Pattern.compile("\\(\\?([ims]{0,3}(?:-[ims]{1,3})?)([:)])");

	private static final Pattern QUANTIFIER = Pattern.compile("[*+?]|\\{\\d++(,\\d*+)?}");

	private static final Pattern BRACED_ESCAPE = Pattern.compile("\\\\([pPux])(\\{[^{}]{0,60}})");

	private final String source;

	private final WorkBudget budget;

	private final StringBuilder out = new StringBuilder();

	private final Set<String> constructs = new LinkedHashSet<>();

	private final Deque<OpenGroup> enclosing = new ArrayDeque<>();

	private OpenGroup group = new OpenGroup(Flags.NONE);

	/** Whether only flags, start anchors and opening parentheses have come so far. */
	private boolean leading = true;

	/** An escape that PCRE gives a meaning which cannot be rewritten. */
	private String unsupported = "";

	private int position;

	private PcrePattern(String source, WorkBudget budget) {
		this.source = source;
		this.budget = budget;
	}

	/**
	 * Rewrites a pattern at the cost of the current budget. What is malformed in any
	 * dialect is left for the parser to refuse.
	 * @throws PatternSyntaxException if it is PCRE's and cannot be rewritten
	 */
	public static Rewritten rewrite(String source) {
		PcrePattern pattern = new PcrePattern(source, WorkBudget.current());
		while (pattern.position < source.length()) {
			pattern.budget.spend(STEPS_PER_TOKEN);
			pattern.token();
		}
		pattern.closeFlags();
		if (pattern.constructs.isEmpty()) {
			return new Rewritten(source, List.of());
		}
		if (!pattern.unsupported.isEmpty()) {
			throw new PatternSyntaxException("PCRE's " + pattern.unsupported + " is not offered", source,
					source.indexOf(pattern.unsupported));
		}
		return new Rewritten(pattern.out.toString(), List.copyOf(pattern.constructs));
	}

	/** Whether a class such as {@code [:alpha:]} has this name. */
	public static boolean isPosixClass(String name) {
		return POSIX_CLASSES.containsKey(name);
	}

	private void token() {
		char c = source.charAt(position);
		leading &= c == '(' || c == '^' || at("\\A");
		switch (c) {
			case '\\' -> escape(false);
			case '[' -> characterClass();
			case '(' -> openGroup();
			case ')' -> {
				closeFlags();
				group = enclosing.isEmpty() ? new OpenGroup(Flags.NONE) : enclosing.pop();
				copy(1);
			}
			case '|' -> {
				closeFlags();
				copy(1);
				group.switched.forEach(this::openFlags);
			}
			case '*', '+', '?', '{' -> quantifier();
			default -> copy(1);
		}
	}

	private void quantifier() {
		Matcher quantifier = ahead(QUANTIFIER);
		boolean found = quantifier.lookingAt();
		copy(found ? quantifier.end() - position : 1);
		if (found && at("+")) {
			constructs.add("a possessive quantifier");
			copy(1);
		}
	}

	private void openGroup() {
		Matcher flags = ahead(FLAGS);
		String change = flags.lookingAt() ? flags.group(1) : "";
		if (!change.isEmpty() && leading && flags.group(2).equals(")")) {
			constructs.add("leading flags");
			position = flags.end();
			group.flags = group.flags.with(change);
			group.switched.add(change);
			openFlags(change);
			return;
		}
		if (at("(?>")) {
			constructs.add("an atomic group");
		}
		enclosing.push(group);
		group = new OpenGroup(group.flags.with(change));
		copy(at("(?:") ? 3 : at("(?") ? 2 : 1);
	}

	private void openFlags(String change) {
		budget.spend(STEPS_PER_TOKEN);
		out.append("(?").append(change).append(':');
	}

	private void closeFlags() {
		out.repeat(')', group.switched.size());
	}

	private void characterClass() {
		Matcher edge = ahead(WORD_EDGE);
		if (edge.lookingAt()) {
			constructs.add("a POSIX class");
			out.append(edge.group(1).equals("<") ? "\\b(?=\\w)" : "\\b(?<=\\w)");
			position = edge.end();
			return;
		}
		copy(at("[^") ? 2 : 1);
		if (at("]")) {
			out.append('\\');
			copy(1);
		}
		while (position < source.length() && !at("]")) {
			budget.spend(STEPS_PER_TOKEN);
			if (at("\\")) {
				escape(true);
			}
			else if (at("-[:") && ahead(POSIX_CLASS).region(position + 1, source.length()).lookingAt()) {
				out.append('\\');
				copy(1);
			}
			else if (!(at("[:") && posixClass())) {
				copy(1);
			}
		}
		copy(1);
	}

	private boolean posixClass() {
		Matcher posix = ahead(POSIX_CLASS);
		if (!posix.lookingAt()) {
			return false;
		}
		String bounds = POSIX_CLASSES.get(posix.group(2));
		if (bounds == null) {
			throw new PatternSyntaxException("there is no POSIX class " + posix.group(), source, position);
		}
		constructs.add("a POSIX class");
		position = posix.end();
		CodePointSet set = CodePointSet.ranges(bounds);
		if (!posix.group(1).isEmpty()) {
			// Otherwise the other cases of what is left would bring letters back in.
			set = (group.flags.ignoreCase() ? CaseFolding.close(set, budget) : set).complement();
		}
		writeSet(set, true);
		return true;
	}

	private void escape(boolean inClass) {
		Matcher braced = ahead(BRACED_ESCAPE);
		if (braced.lookingAt()) {
			out.append('\\').append(braced.group(1).replace('x', 'u')).append(braced.group(2));
			position = braced.end();
			return;
		}
		char letter = (position + 1 < source.length()) ? source.charAt(position + 1) : '\\';
		if ("QEhHRaeCGKNVXgo".indexOf(letter) < 0) {
			copy((letter == 'c') ? 3 : 2);
			return;
		}
		position += 2;
		switch (letter) {
			case 'Q' -> quotation(inClass);
			case 'E' -> {
			}
			case 'h' -> writeSet(HORIZONTAL_SPACE, inClass);
			case 'H' -> writeSet(HORIZONTAL_SPACE.complement(), inClass);
			case 'a' -> out.append("\\x07");
			case 'e' -> out.append("\\x1B");
			default -> unsupported = "\\" + letter;
		}
	}

	private void quotation(boolean inClass) {
		constructs.add("\\Q…\\E");
		int end = source.indexOf("\\E", position);
		String text = source.substring(position, (end < 0) ? source.length() : end);
		position = (end < 0) ? source.length() : end + 2;
		budget.spend(2L * text.length());
		for (int i = 0; i < text.length(); i++) {
			char c = text.charAt(i);
			if (i == 0 && c >= '0' && c <= '9' && !out.isEmpty() && Character.isDigit(out.charAt(out.length() - 1))) {
				// It must not lengthen the number of a back-reference.
				out.append("\\x3");
			}
			else if (SYNTAX_CHARACTERS.indexOf(c) >= 0 || (inClass && c == '-')) {
				out.append('\\');
			}
			out.append(c);
		}
	}

	private void writeSet(CodePointSet set, boolean inClass) {
		int[] boundaries = set.boundaries();
		budget.spend(20L * boundaries.length);
		out.append(inClass ? "" : "[");
		for (int i = 0; i < boundaries.length; i += 2) {
			out.append(spelling(boundaries[i]));
			if (boundaries[i + 1] > boundaries[i] + 1) {
				out.append('-').append(spelling(boundaries[i + 1] - 1));
			}
		}
		// A hyphen beside a set is a character, and makes no range with its last member.
		out.append(!inClass ? "]" : at("-") ? "\\" : "");
		copy((inClass && at("-")) ? 1 : 0);
	}

	private static String spelling(int c) {
		if (c < ' ' || c > '~') {
			return (c < 0x100) ? "\\x%02X".formatted(c) : "\\u{%X}".formatted(c);
		}
		return (("\\[]^-".indexOf(c) >= 0) ? "\\" : "") + (char) c;
	}

	private void copy(int length) {
		int end = Math.min(source.length(), position + length);
		out.append(source, position, end);
		position = end;
	}

	private boolean at(String text) {
		return source.startsWith(text, position);
	}

	private Matcher ahead(Pattern token) {
		return token.matcher(source).region(position, source.length());
	}

	/**
	 * A pattern in the parser's syntax.
	 *
	 * @param constructs those of PCRE that the pattern has, in words; if there is none,
	 * {@code source} is unchanged
	 */
	public record Rewritten(String source, List<String> constructs) {
	}

	private static final class OpenGroup {

		/** The leading flags in it, which hold for each of its alternatives. */
		private final List<String> switched = new ArrayList<>();

		private Flags flags;

		OpenGroup(Flags flags) {
			this.flags = flags;
		}

	}

}

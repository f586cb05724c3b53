package dev.formwork.automaton;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Matches an ECMA-262 pattern with the JDK's engine, which knows back-references and
 * shares no matching code with the automata. That engine can take exponential time, so it
 * gets a number of steps; past them, the automaton answers.
 */
public final class BacktrackingPattern {

	private static final long MAX_READS = 5_000_000;

	private final String source;

	/** The pattern is read on first use. */
	public BacktrackingPattern(String source) {
		this.source = source;
	}

	/**
	 * Whether the pattern matches anywhere in the text.
	 * @throws BeyondReachException if neither way of matching gives an answer
	 */
	public boolean foundIn(String text) {
		try {
			StringBuilder translation = new StringBuilder();
			translate(RegexParser.parse(source), translation);
			// The JDK's own search may start between the halves of a surrogate pair.
			return Pattern.compile("(?s:.*?)(?:" + translation + ")")
				.matcher(new MeteredText(text, new WorkBudget(MAX_READS + 10L * text.length())))
				.lookingAt();
		}
		catch (WorkBudget.ExhaustedException | PatternSyntaxException | StackOverflowError gaveUp) {
			return Patterns.compile(source, new WorkBudget(Long.MAX_VALUE)).contains(text);
		}
	}

	private static void translate(Regex regex, StringBuilder out) {
		switch (regex) {
			case Regex.Chars(var set) -> translate(set, out);
			case Regex.Sequence(var parts) -> parts.forEach((part) -> translate(part, out));
			case Regex.Choice(var options) -> {
				out.append("(?:");
				for (int i = 0; i < options.size(); i++) {
					translate(options.get(i), out.append((i > 0) ? "|" : ""));
				}
				out.append(')');
			}
			case Regex.Repeat(var body, int min, int max, boolean lazy) -> {
				enclose("(?:", body, out);
				out.append('{').append(min).append(',').append((max == Regex.UNBOUNDED) ? "" : String.valueOf(max));
				out.append(lazy ? "}?" : "}");
			}
			// The empty group records that this one took part: if it did not, ECMA-262
			// has a reference to it match nothing, where the JDK would fail.
			case Regex.Group(var body, int number) -> {
				enclose("(?<g" + number + ">", body, out);
				out.append("(?<set").append(number).append(">)");
			}
			case Regex.BackReference(int group) ->
				out.append("(?:\\k<g").append(group).append(">|(?!\\k<set").append(group).append(">))");
			case Regex.Look(var body, boolean behind, boolean negated) ->
				enclose("(?" + (behind ? "<" : "") + (negated ? "!" : "="), body, out);
			case Regex.Anchor anchor -> out.append((anchor == Regex.Anchor.START) ? "\\A" : "\\z");
		}
	}

	private static void enclose(String opening, Regex body, StringBuilder out) {
		translate(body, out.append(opening));
		out.append(')');
	}

	private static void translate(CodePointSet set, StringBuilder out) {
		int[] flips = set.flips();
		out.append((flips.length == 0) ? "[^\\s\\S" : "[");
		for (int i = 0; i < flips.length; i += 2) {
			out.append("\\x{").append(Integer.toHexString(flips[i]));
			out.append("}-\\x{").append(Integer.toHexString(flips[i + 1] - 1)).append('}');
		}
		out.append(']');
	}

	private record MeteredText(String text, WorkBudget budget) implements CharSequence {

		@Override
		public char charAt(int index) {
			budget.spend(1);
			return text.charAt(index);
		}

		@Override
		public int length() {
			budget.spend(1);
			return text.length();
		}

		@Override
		public CharSequence subSequence(int start, int end) {
			return text.subSequence(start, end);
		}

		@Override
		public String toString() {
			return text;
		}

	}

}

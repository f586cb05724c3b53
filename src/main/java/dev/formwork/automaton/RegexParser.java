package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

import dev.formwork.automaton.Regex.Anchor;
import dev.formwork.automaton.Regex.Chars;
import dev.formwork.automaton.Regex.Look;
import dev.formwork.automaton.Regex.Sequence;

/**
 * Reads ECMA-262 patterns as its Unicode mode does. Where that mode would refuse, this
 * accepts what schemas in the wild mean: stray braces and needless escapes as literals,
 * and Python's named groups and {@code \A}, {@code \Z} anchors. PCRE's atomic groups and
 * possessive quantifiers are read on request, and {@link PcrePattern} rewrites the rest
 * of that dialect.
 */
final class RegexParser {

	private static final int MAX_NESTING = 100;

	/** Mostly a charge for the memory of the atom's node. */
	private static final int STEPS_PER_ATOM = 30;

	private static final CodePointSet DIGIT = CodePointSet.ranges("09");

	private static final CodePointSet WORD = CodePointSet.ranges("09AZ__az");

	private static final CodePointSet SPACE = CodePointSet.ranges(
			"\t\r  \u00a0\u00a0\u1680\u1680\u2000\u200a\u2028\u2029\u202f\u202f\u205f\u205f\u3000\u3000\ufeff\ufeff");

	private static final CodePointSet DOT = CodePointSet.ranges("\n\n\r\r\u2028\u2029").complement();

	/** With the long s and the Kelvin sign, which fold to ASCII letters. */
	private static final CodePointSet CASELESS_WORD = CodePointSet.ranges("09AZ__az\u017f\u017f\u212a\u212a");

	private static final Regex LINE_START = new Look(new Chars(DOT), true, true);

	private static final Regex LINE_END = new Look(new Chars(DOT), false, true);

	private static final Map<CodePointSet, Regex> WORD_BOUNDARY = Map.of(WORD, wordBoundary(WORD, true), CASELESS_WORD,
			wordBoundary(CASELESS_WORD, true));

	private static final Map<CodePointSet, Regex> NO_WORD_BOUNDARY = Map.of(WORD, wordBoundary(WORD, false),
			CASELESS_WORD, wordBoundary(CASELESS_WORD, false));

	private static final Pattern BOUNDS = Pattern.compile("\\{(\\d++)(,(\\d*+))?}");

	private static final Pattern GROUP_NAME = Pattern.compile("P?<([^>=!()]{1,200})>");

	private static final Pattern BRACED = Pattern.compile("\\{([\\w=]{1,60})}");

	private static final Pattern FLAGS = Pattern.compile("([a-zA-Z-]{1,12})([:)])");

	private static final Pattern NUMBER = Pattern.compile("[1-9]\\d{0,5}");

	private static final Pattern HEX_BYTE = Pattern.compile("\\p{XDigit}{2}");

	private static final Pattern HEX_UNIT = Pattern.compile("\\p{XDigit}{4}");

	private static final Pattern LOW_SURROGATE = Pattern.compile("\\\\u([dD][c-fC-F]\\p{XDigit}{2})");

	private static final Pattern HEX_POINT = Pattern.compile("\\{0*+(10\\p{XDigit}{4}|\\p{XDigit}{0,5})}");

	private final String source;

	private final boolean atomicAllowed;

	/** Whether to read as Rust and Python do, where they differ from ECMA-262. */
	private final boolean rust;

	private final WorkBudget budget;

	private final Map<String, Integer> groupNames = new HashMap<>();

	private Flags flags = Flags.NONE;

	private int position;

	private int groups;

	private int lastReferredTo;

	private int nesting;

	private RegexParser(String source, boolean atomicAllowed, boolean rust, WorkBudget budget) {
		this.rust = rust;
		this.atomicAllowed = atomicAllowed;
		this.source = source;
		this.budget = budget;
	}

	/**
	 * @param atomicAllowed whether it may have atomic groups and possessive quantifiers
	 * @throws PatternSyntaxException if the pattern is malformed
	 */
	static Parsed parse(String source, boolean atomicAllowed, WorkBudget budget) {
		RegexParser parser = new RegexParser(source, atomicAllowed, false, budget);
		Regex regex = parser.whole();
		if (parser.lastReferredTo > parser.groups) {
			throw new PatternSyntaxException("there is no group " + parser.lastReferredTo + " to refer to", source,
					source.indexOf("\\" + parser.lastReferredTo));
		}
		return new Parsed(regex, parser.lastReferredTo);
	}

	/**
	 * Reads a pattern as Rust's {@code regex} crate does. Its {@code \d}, {@code \w} and
	 * {@code \s} cover all of Unicode, and its dot leaves out only the line feed.
	 * @throws PatternSyntaxException if the pattern is malformed
	 */
	static Regex parseRust(String source, Flags flags, WorkBudget budget) {
		RegexParser parser = new RegexParser(source, true, true, budget);
		parser.flags = flags;
		return parser.whole();
	}

	private Regex whole() {
		Regex regex = alternation();
		if (position < source.length()) {
			throw error("unmatched )");
		}
		return regex;
	}

	private Regex alternation() {
		List<Regex> options = new ArrayList<>();
		do {
			budget.spend(STEPS_PER_ATOM);
			List<Regex> parts = new ArrayList<>();
			while (position < source.length() && !at("|") && !at(")")) {
				budget.spend(STEPS_PER_ATOM);
				int groupsBefore = groups;
				parts.add(repeated(atom(), groupsBefore));
			}
			options.add((parts.size() == 1) ? parts.getFirst() : new Sequence(parts));
		}
		while (take("|"));
		return (options.size() == 1) ? options.getFirst() : new Regex.Alternation(options);
	}

	private Regex repeated(Regex atom, int groupsBefore) {
		int min = 0;
		int max = Regex.UNBOUNDED;
		if (take("+")) {
			min = 1;
		}
		else if (take("?")) {
			max = 1;
		}
		else if (!take("*")) {
			Matcher bounds = at("{") ? ahead(BOUNDS) : null;
			if (bounds == null || !take(bounds)) {
				return atom;
			}
			min = count(bounds.group(1));
			max = (bounds.group(2) == null) ? min : bounds.group(3).isEmpty() ? max : count(bounds.group(3));
			if (min > max) {
				throw error("repetition counts out of order");
			}
		}
		boolean lazy = take("?");
		Regex repeat = new Regex.Repeat(atom, min, max, lazy, groupsBefore + 1, groups);
		return (!lazy && takeAtomic("+", "a possessive quantifier")) ? new Regex.Atomic(repeat) : repeat;
	}

	private boolean takeAtomic(String mark, String construct) {
		if (at(mark) && !atomicAllowed) {
			throw error(construct + " is PCRE's syntax");
		}
		return take(mark);
	}

	private static int count(String digits) {
		return (digits.length() > 9) ? Regex.UNBOUNDED - 1 : Integer.parseInt(digits);
	}

	private Regex atom() {
		int c = next();
		return switch (c) {
			case '^' -> flags.multiline() ? LINE_START : Anchor.START;
			case '$' -> flags.multiline() ? LINE_END : Anchor.END;
			case '.' -> new Chars(flags.dotAll() ? CodePointSet.ALL : rust ? RustSyntax.DOT : DOT);
			case '[' -> new Chars(characterClass());
			case '(' -> group();
			case '\\' -> escapedAtom();
			case '*', '+', '?' -> throw error("nothing to repeat");
			default -> new Chars(withOtherCases(CodePointSet.of(c)));
		};
	}

	private CodePointSet withOtherCases(CodePointSet set) {
		return flags.ignoreCase() ? CaseFolding.close(set, budget) : set;
	}

	private CodePointSet word() {
		return flags.ignoreCase() ? CASELESS_WORD : WORD;
	}

	private Regex group() {
		if (!take("?")) {
			return capture();
		}
		if (take(":")) {
			return groupBody();
		}
		Matcher name = ahead(GROUP_NAME);
		if (take(name)) {
			groupNames.put(name.group(1), groups + 1);
			return capture();
		}
		if (takeAtomic(">", "an atomic group")) {
			return new Regex.Atomic(groupBody());
		}
		Matcher change = ahead(FLAGS);
		if (change.lookingAt()) {
			return flagGroup(change);
		}
		boolean behind = take("<");
		boolean negated = take("!");
		if (!negated && !take("=")) {
			throw error("unknown kind of group");
		}
		return new Look(groupBody(), behind, negated);
	}

	private Regex flagGroup(Matcher head) {
		String change = head.group(1);
		if (!change.matches("[ims-]*[ims][ims-]*") || change.chars().distinct().count() < change.length()) {
			throw error("the flags are i, m and s, each at most once, and not '" + change + "'");
		}
		if (head.group(2).equals(")")) {
			throw error("flags need a group that shows how far they reach, as in (?" + change + ":…),");
		}
		position = head.end();
		Flags outer = flags;
		flags = flags.with(change);
		Regex body = groupBody();
		flags = outer;
		return body;
	}

	private Regex capture() {
		int number = ++groups;
		return new Regex.Group(groupBody(), number);
	}

	private Regex groupBody() {
		if (++nesting > MAX_NESTING) {
			throw error("groups nested more than " + MAX_NESTING + " deep");
		}
		Regex body = alternation();
		if (!take(")")) {
			throw error("unclosed group");
		}
		nesting--;
		return body;
	}

	private Regex escapedAtom() {
		if (at("b") || at("B")) {
			return Objects.requireNonNull(((next() == 'b') ? WORD_BOUNDARY : NO_WORD_BOUNDARY).get(word()));
		}
		if (take("A")) {
			return Anchor.START;
		}
		if (take("Z") || take("z")) {
			return Anchor.END;
		}
		Matcher number = ahead(NUMBER);
		if (take(number)) {
			return referenceTo(Integer.parseInt(number.group()));
		}
		if (at("k<")) {
			position++;
			Matcher name = ahead(GROUP_NAME);
			Integer group = take(name) ? groupNames.get(name.group(1)) : null;
			if (group == null) {
				throw error("reference to an unknown group");
			}
			return referenceTo(group);
		}
		return new Chars(withOtherCases(escapedSet()));
	}

	private Regex referenceTo(int group) {
		lastReferredTo = Math.max(lastReferredTo, group);
		return new Regex.BackReference(group, flags.ignoreCase());
	}

	private static Regex wordBoundary(CodePointSet letters, boolean present) {
		Regex word = new Chars(letters);
		return new Regex.Alternation(
				List.of(new Sequence(List.of(new Look(word, true, false), new Look(word, false, present))),
						new Sequence(List.of(new Look(word, true, true), new Look(word, false, !present)))));
	}

	private CodePointSet characterClass() {
		boolean negated = take("^");
		List<CodePointSet> members = new ArrayList<>();
		while ((rust && members.isEmpty()) || !take("]")) {
			if (rust && (at("[") || at("&&"))) {
				throw error("nested classes and their intersections are not offered; escape the "
						+ source.charAt(position));
			}
			CodePointSet first = classMember();
			if (at("-]") || !take("-")) {
				members.add(first);
				continue;
			}
			CodePointSet last = classMember();
			if (first.single() < 0 || last.single() < 0) {
				members.addAll(List.of(first, CodePointSet.of('-'), last));
			}
			else if (first.single() > last.single()) {
				throw error("range out of order");
			}
			else {
				members.add(CodePointSet.range(first.single(), last.single()));
			}
		}
		CodePointSet set = withOtherCases(CodePointSet.union(members));
		return negated ? set.complement() : set;
	}

	private CodePointSet classMember() {
		if (position == source.length()) {
			throw error("unclosed character class");
		}
		budget.spend(STEPS_PER_ATOM);
		return take("\\") ? escapedSet() : CodePointSet.of(next());
	}

	private CodePointSet escapedSet() {
		RustSyntax.Escape escape = rust ? RustSyntax.escapeAt(source, position, budget) : null;
		if (escape != null) {
			position = escape.end();
			return escape.set();
		}
		int c = next();
		return switch (c) {
			case 'd' -> DIGIT;
			case 'w' -> word();
			case 's' -> SPACE;
			case 'p' -> property();
			case 'D' -> DIGIT.complement();
			case 'W' -> word().complement();
			case 'S' -> SPACE.complement();
			case 'P' -> property().complement();
			default -> CodePointSet.of(escapedCharacter(c));
		};
	}

	private CodePointSet property() {
		Matcher name = ahead(BRACED);
		if (!take(name)) {
			throw error("\\p needs a property name in braces");
		}
		CodePointSet set = UnicodeProperties.named(name.group(1));
		if (set == null) {
			throw error("there is no Unicode property " + name.group(1));
		}
		// Covers copying the set into a complement, and sorting it into a class.
		budget.spend(100 + 4L * set.boundaries().length);
		return set;
	}

	private int escapedCharacter(int c) {
		return switch (c) {
			case 'b' -> '\b';
			case 't' -> '\t';
			case 'n' -> '\n';
			case 'v' -> 0x0B;
			case 'f' -> '\f';
			case 'r' -> '\r';
			case '0' -> 0;
			case 'c' -> next() % 32;
			case 'x' -> {
				Matcher hex = ahead(HEX_BYTE);
				yield take(hex) ? Integer.parseInt(hex.group(), 16) : c;
			}
			case 'u' -> unicodeEscape();
			default -> c;
		};
	}

	private int unicodeEscape() {
		Matcher point = ahead(HEX_POINT);
		if (take(point)) {
			return Integer.parseInt("0" + point.group(1), 16);
		}
		Matcher unit = ahead(HEX_UNIT);
		if (!take(unit)) {
			return 'u';
		}
		char first = (char) Integer.parseInt(unit.group(), 16);
		Matcher low = ahead(LOW_SURROGATE);
		return (Character.isHighSurrogate(first) && take(low))
				? Character.toCodePoint(first, (char) Integer.parseInt(low.group(1), 16)) : first;
	}

	private int next() {
		if (position == source.length()) {
			throw error("the pattern ends inside an escape");
		}
		int c = source.codePointAt(position);
		position += Character.charCount(c);
		return c;
	}

	private boolean at(String text) {
		return source.startsWith(text, position);
	}

	private boolean take(String text) {
		boolean found = at(text);
		position += found ? text.length() : 0;
		return found;
	}

	private Matcher ahead(Pattern token) {
		return token.matcher(source).region(position, source.length());
	}

	private boolean take(Matcher token) {
		boolean found = token.lookingAt();
		position = found ? token.end() : position;
		return found;
	}

	private PatternSyntaxException error(String description) {
		return new PatternSyntaxException(description, source, position);
	}

	/**
	 * @param lastReferredTo the greatest number in a back-reference, or 0
	 */
	record Parsed(Regex regex, int lastReferredTo) {
	}

}

package dev.formwork.cfg;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.cfg.syntax.GrammarSource;
import tools.jackson.databind.node.StringNode;

/**
 * A random grammar in either syntax, with a plain recognizer that shares nothing with the
 * engine. Any rule may use any other at any place, so many are left-recursive or
 * ambiguous.
 */
final class RandomGrammar {

	private static final String[] LITERALS = { "a", "b", "ab", "0", "10", ",", ":", "[", "]", "{", "}", "\"", "é",
			"null", "-", "\\", "x" };

	/** These read the same in GBNF, in Lark and in Java. */
	private static final String[] PATTERNS = { "[a-c]", "[a-c]+", "[0-9]+", "[ab][0-9]?", "[0-9]{1,3}", "[^\" ]",
			"[^, ]+", "[é雪]+", "[a-z][a-z0-9]*", "[0-9]+([.][0-9]+)?" };

	private final RandomGenerator random;

	private final boolean lark;

	private final boolean ignoresSpace;

	private final Item[] rules;

	RandomGrammar(RandomGenerator random) {
		this.random = random;
		this.lark = random.nextBoolean();
		this.ignoresSpace = this.lark && random.nextBoolean();
		this.rules = new Item[1 + random.nextInt(4)];
		Arrays.setAll(this.rules, (_) -> choice(2));
	}

	private Item choice(int depth) {
		return new Choice(
				Stream.generate(() -> Stream.generate(() -> item(depth)).limit(this.random.nextInt(4)).toList())
					.limit(1 + this.random.nextInt(3))
					.toList());
	}

	private Item item(int depth) {
		return switch (this.random.nextInt((depth > 0) ? 10 : 8)) {
			case 0, 1, 2 -> new Literal(LITERALS[this.random.nextInt(LITERALS.length)]);
			case 3, 4 -> new Lexeme(Pattern.compile(PATTERNS[this.random.nextInt(PATTERNS.length)]));
			case 5, 6, 7 -> new Use(this.random.nextInt(this.rules.length));
			case 8 -> choice(depth - 1);
			default -> new Repeat(choice(0), this.random.nextInt(3),
					this.random.nextBoolean() ? -1 : 2 + this.random.nextInt(2));
		};
	}

	GrammarSource source() {
		return new GrammarSource(this.lark ? GrammarSource.Syntax.LARK : GrammarSource.Syntax.GBNF, IntStream
			.range(0, this.rules.length)
			.mapToObj((rule) -> spell(new Use(rule)) + (this.lark ? ": " : " ::= ") + spell(this.rules[rule]) + "\n")
			.collect(Collectors.joining("", "", this.ignoresSpace ? "%ignore \" \"" : "")));
	}

	private String spell(Item item) {
		return switch (item) {
			case Literal(String text) -> StringNode.valueOf(text).toString();
			case Lexeme(Pattern pattern) -> this.lark ? "/" + pattern + "/" : "(" + pattern + ")";
			case Use(int rule) -> (rule > 0) ? "r" + rule : this.lark ? "start" : "root";
			case Repeat(Item body, int min, int max) -> spell(body) + "{" + min + "," + ((max < 0) ? "" : max) + "}";
			case Choice(List<List<Item>> options) -> options.stream()
				.map((parts) -> parts.stream().map(this::spell).collect(Collectors.joining(" ")))
				.collect(Collectors.joining(" | ", "(", ")"));
		};
	}

	/** Finds where each rule can end from each start, until nothing is added. */
	boolean derives(String text) {
		BitSet[][] ends = new BitSet[this.rules.length][text.length() + 1];
		Stream.of(ends).forEach((row) -> Arrays.setAll(row, (_) -> new BitSet()));
		for (boolean grown = true; grown;) {
			grown = false;
			for (int start = text.length(); start >= 0; start--) {
				for (int rule = 0; rule < this.rules.length; rule++) {
					BitSet found = ends(this.rules[rule], BitSet.valueOf(new long[] { 1L << start }), text, ends);
					grown |= !found.equals(ends[rule][start]);
					ends[rule][start] = found;
				}
			}
		}
		return ends[0][0].stream().anyMatch((end) -> afterSpaces(text, end) == text.length());
	}

	private int afterSpaces(String text, int at) {
		return (this.ignoresSpace && text.startsWith(" ", at)) ? afterSpaces(text, at + 1) : at;
	}

	private BitSet ends(Item item, BitSet starts, String text, BitSet[][] known) {
		BitSet ends = new BitSet();
		switch (item) {
			case Literal(String literal) -> starts.stream()
				.map((at) -> afterSpaces(text, at))
				.filter((at) -> text.startsWith(literal, at))
				.forEach((at) -> ends.set(at + literal.length()));
			case Lexeme(Pattern pattern) -> starts.stream()
				.map((at) -> afterSpaces(text, at))
				.forEach((at) -> IntStream.rangeClosed(at, text.length())
					.filter((end) -> endsLexeme(pattern, text, at, end))
					.forEach(ends::set));
			case Use(int rule) -> starts.stream().forEach((at) -> ends.or(known[rule][at]));
			case Choice(List<List<Item>> options) -> options.forEach((parts) -> {
				BitSet reached = starts;
				for (Item part : parts) {
					reached = ends(part, reached, text, known);
				}
				ends.or(reached);
			});
			case Repeat(Item body, int min, int max) -> {
				BitSet reached = starts;
				for (int count = 0; count <= ((max < 0) ? min + text.length() : max) && !reached.isEmpty(); count++) {
					if (count >= min) {
						ends.or(reached);
					}
					reached = ends(body, reached, text, known);
				}
			}
		}
		return ends;
	}

	/**
	 * Where spaces are ignored, a lexeme cannot end before an ASCII character that it
	 * would match with.
	 */
	private boolean endsLexeme(Pattern pattern, String text, int start, int end) {
		boolean splitsPair = end < text.length() && Character.isLowSurrogate(text.charAt(end));
		return !splitsPair && pattern.matcher(text.substring(start, end)).matches()
				&& !(this.ignoresSpace && end < text.length() && text.charAt(end) < 0x80
						&& pattern.matcher(text.substring(start, end + 1)).matches());
	}

	private sealed interface Item {

	}

	private record Literal(String text) implements Item {
	}

	private record Lexeme(Pattern pattern) implements Item {
	}

	private record Use(int rule) implements Item {
	}

	/**
	 * @param max negative for no limit
	 */
	private record Repeat(Item body, int min, int max) implements Item {
	}

	private record Choice(List<List<Item>> options) implements Item {
	}

}

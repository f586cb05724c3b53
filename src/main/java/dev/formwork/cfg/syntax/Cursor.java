package dev.formwork.cfg.syntax;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

import dev.formwork.automaton.Alphabet;
import dev.formwork.automaton.Regex;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.syntax.GrammarException.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A place in a grammar's text, with what both readers need to move on from there and to
 * refuse it.
 */
final class Cursor {

	/** Mostly a charge for the memory of an expression. */
	private static final int STEPS_PER_ITEM = 20;

	/** More repeats than this fit no context. */
	private static final int MOST_REPEATS = 1_000_000;

	private final String text;

	private final int maxDepth;

	private final WorkBudget budget = WorkBudget.current();

	private int offset;

	private int depth;

	private String rule = "";

	Cursor(String text, int maxDepth) {
		this.text = text;
		this.maxDepth = maxDepth;
		this.offset = text.startsWith("\uFEFF") ? 1 : 0;
	}

	String text() {
		return this.text;
	}

	int offset() {
		return this.offset;
	}

	void moveTo(int offset) {
		this.offset = offset;
	}

	String since(int start) {
		return this.text.substring(start, this.offset);
	}

	/** Names the rule that errors are in from now on. */
	void enterRule(String name) {
		this.rule = name;
	}

	boolean atEnd() {
		return this.offset == this.text.length();
	}

	/** The next char, or a line break at the end. */
	char peek() {
		return atEnd() ? '\n' : this.text.charAt(this.offset);
	}

	boolean atLineEnd() {
		return peek() == '\n' || peek() == '\r';
	}

	boolean at(String symbols) {
		return this.text.startsWith(symbols, this.offset);
	}

	boolean take(String symbols) {
		boolean found = at(symbols);
		this.offset += found ? symbols.length() : 0;
		return found;
	}

	void expect(String symbols) {
		if (!take(symbols)) {
			throw expected("'" + symbols + "'");
		}
	}

	String takeWhile(IntPredicate test) {
		int start = this.offset;
		while (!atEnd() && test.test(peek())) {
			this.offset++;
		}
		return since(start);
	}

	int nextCodePoint() {
		int point = this.text.codePointAt(this.offset);
		this.offset += Character.charCount(point);
		return requireCharacter(point, this.offset - 1);
	}

	/** Skips spaces and comments, and perhaps line breaks. */
	void skipSpace(boolean overLines, List<String> commentMarks) {
		while (true) {
			takeWhile((c) -> c == ' ' || c == '\t' || (overLines && (c == '\n' || c == '\r')));
			if (commentMarks.stream().noneMatch(this::at)) {
				return;
			}
			takeWhile((c) -> c != '\n' && c != '\r');
		}
	}

	/**
	 * A name, which both syntaxes spell with letters, digits, hyphens and underscores.
	 * Empty if none stands here.
	 */
	String name() {
		String name = takeWhile(Cursor::isNameCharacter);
		if (name.endsWith("-") && peek() == '>') {
			this.offset--;
			return name.substring(0, name.length() - 1);
		}
		return name;
	}

	static boolean isNameCharacter(int c) {
		return c < 0x80 && (Character.isLetterOrDigit(c) || c == '-' || c == '_');
	}

	boolean atDigit() {
		return peek() >= '0' && peek() <= '9';
	}

	/** A number of repeats, or a token's id. */
	int number(int most) {
		int start = this.offset;
		String digits = takeWhile((c) -> c >= '0' && c <= '9');
		if (digits.isEmpty()) {
			throw expected("a number");
		}
		if (digits.length() > 10 || Long.parseLong(digits) > most) {
			throw refusal(Kind.TOO_COMPLEX, start, "a number here may be at most " + most);
		}
		return Integer.parseInt(digits);
	}

	int count() {
		takeWhile((c) -> c == ' ' || c == '\t');
		int count = number(MOST_REPEATS);
		takeWhile((c) -> c == ' ' || c == '\t');
		return count;
	}

	/**
	 * Reads a repetition after an item: {@code ?}, {@code *}, {@code +}, or counts in
	 * braces. Null if none stands here.
	 */
	@Nullable Expression repetition(Expression item) {
		int start = this.offset;
		if (take("?") || take("*") || take("+")) {
			return repeat(item, since(start).equals("+") ? 1 : 0, since(start).equals("?") ? 1 : Regex.UNBOUNDED,
					start);
		}
		if (!take("{")) {
			return null;
		}
		takeWhile((c) -> c == ' ');
		int min = at(",") ? 0 : count();
		int max = min;
		if (take(",")) {
			takeWhile((c) -> c == ' ');
			max = at("}") ? Regex.UNBOUNDED : count();
		}
		expect("}");
		return repeat(item, min, max, start);
	}

	Expression repeat(Expression item, int min, int max, int start) {
		if (min > max) {
			throw refusal(Kind.INVALID, start, "the least number of repeats is more than the most");
		}
		int nested = 0;
		for (Expression inner = item; inner instanceof Expression.Repeat repeat; inner = repeat.body()) {
			requireDepth(++nested);
		}
		return new Expression.Repeat(item, min, max);
	}

	/** The character of so many hexadecimal digits. */
	int hex(int digits) {
		int start = this.offset;
		int end = start + digits;
		if (end > this.text.length() || !this.text.substring(start, end).chars().allMatch(HexFormat::isHexDigit)) {
			throw expected(digits + " hexadecimal digits");
		}
		this.offset = end;
		return HexFormat.fromHexDigits(this.text, start, end);
	}

	int requireCharacter(int point, int start) {
		if (!Character.isValidCodePoint(point) || Alphabet.isSurrogate(point)) {
			throw refusal(Kind.INVALID, start, "U+%04X is no character".formatted(point));
		}
		return point;
	}

	void countItem() {
		this.budget.spend(STEPS_PER_ITEM);
	}

	/**
	 * Reads what stands between a pair of brackets, the first of which has been taken.
	 */
	Expression group(Supplier<Expression> body, String closing) {
		int start = this.offset - 1;
		requireDepth(++this.depth);
		Expression group = body.get();
		if (atEnd() || at("::=") || at(":")) {
			throw refusal(Kind.INVALID, start, "this bracket is never closed");
		}
		expect(closing);
		this.depth--;
		return group;
	}

	private void requireDepth(int depth) {
		if (depth > this.maxDepth) {
			throw refusal(Kind.TOO_COMPLEX, this.offset,
					"it nests more than " + this.maxDepth + " deep (formwork.schemas.max-depth)");
		}
	}

	boolean isInGroup() {
		return this.depth > 0;
	}

	void define(RuleSet.Rule rule, Map<String, RuleSet.Rule> rules) {
		RuleSet.Rule earlier = rules.putIfAbsent(rule.name(), rule);
		if (earlier != null) {
			throw refusal(Kind.INVALID, rule.offset(), GrammarException.quote(rule.name()) + " is defined already, at "
					+ GrammarException.place(this.text, earlier.offset()));
		}
	}

	GrammarException expected(String what) {
		String found = atEnd() ? "the end of the grammar" : atLineEnd() ? "the end of the line"
				: "'" + Character.toString(this.text.codePointAt(this.offset)) + "'";
		return refusal(Kind.INVALID, this.offset, "expected " + what + ", but found " + found);
	}

	GrammarException refusal(Kind kind, int offset, String reason) {
		return new GrammarException(kind, this.text, offset, this.rule, reason);
	}

}

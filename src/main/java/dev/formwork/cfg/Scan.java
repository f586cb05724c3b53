package dev.formwork.cfg;

import java.util.Objects;

import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

/**
 * A terminal that has begun, and may go on or have ended.
 *
 * @param state the lexer's; for JSON, the document's first byte
 * @param json null but for JSON. It is never advanced.
 */
record Scan(Column.Expected expected, long state, @Nullable Matcher json) {

	/** The place after a token, or before the whole text. */
	static Scan completing(Frame frame, int position) {
		return new Scan(new Column.Expected(Terminal.NOTHING, frame, position), Lexer.START, null);
	}

	/** Null if the terminal cannot begin with this byte. */
	static @Nullable Scan beginning(Column.Expected expected, int b) {
		if (!TokenBits.contains(expected.terminal().firstBytes, b)) {
			return null;
		}
		return ((expected.terminal().kind instanceof Terminal.Json(Grammar schema))
				? new Scan(expected, b, schema.newMatcher()) : new Scan(expected, Lexer.START, null))
			.after(b);
	}

	Frame frame() {
		return this.expected.frame();
	}

	/** Not for JSON. */
	Lexer lexer() {
		return (Lexer) this.expected.terminal().kind;
	}

	@Nullable Scan after(int b) {
		if (this.json != null) {
			Matcher next = this.json.copy();
			return next.advance(Bytes.of(b)) ? new Scan(this.expected, this.state, next) : null;
		}
		long next = lexer().next(this.state, b);
		return (next == Lexer.DEAD) ? null : (next == this.state) ? this : new Scan(this.expected, next, null);
	}

	boolean canEnd() {
		return (this.json != null) ? this.json.canEnd() : lexer().accepts(this.state);
	}

	boolean canEndBefore(int b) {
		return canEnd() && (this.json != null || !lexer().mustTake(this.state, b));
	}

	/** Whether some bytes may not follow its end, since it has to take them itself. */
	boolean takesLongestMatch() {
		return this.json == null && lexer().separator(this.state) != Lexer.NO_SEPARATOR;
	}

	/** The bytes that the whole text lacks at least, if it goes on this way. */
	int distance() {
		return Rules.sum((this.json != null) ? this.json.endingLength() : lexer().distance(this.state),
				frame().distance);
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof Scan scan && this.state == scan.state && frame().equals(scan.frame())
				&& this.expected.terminal().equals(scan.expected.terminal()) && Objects.equals(this.json, scan.json);
	}

	@Override
	public int hashCode() {
		return (this.expected.terminal().hashCode() * 31 + frame().hash) * 31 + Long.hashCode(this.state)
				+ Objects.hashCode(this.json);
	}

}

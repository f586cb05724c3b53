package dev.formwork.cfg;

import java.util.function.IntPredicate;

import dev.formwork.grammar.Grammar;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenBits;

/**
 * What the parser takes in one piece: a lexeme, a token of the model's or a JSON
 * document.
 */
final class Terminal {

	/**
	 * Matches at once. A text begins as if this had just been read, and so does all that
	 * follows a token.
	 */
	static final Terminal NOTHING = of("nothing", new LiteralLexer("", false));

	/** How to speak of it. */
	final String name;

	final Kind kind;

	/**
	 * The bytes of its shortest text, or {@link Rules#NEVER} if it has none. A token
	 * counts as one.
	 */
	final int shortest;

	/** As bits, the bytes that it can begin with. */
	final long[] firstBytes = new long[4];

	private Terminal(String name, Kind kind, int shortest, IntPredicate begins) {
		this.name = name;
		this.kind = kind;
		this.shortest = shortest;
		for (int b = 0; b < 0x100; b++) {
			if (begins.test(b)) {
				TokenBits.add(this.firstBytes, b);
			}
		}
	}

	static Terminal of(String name, Lexer lexer) {
		return new Terminal(name, lexer, lexer.distance(Lexer.START), (b) -> lexer.next(Lexer.START, b) != Lexer.DEAD);
	}

	static Terminal ofTokens(String name, long[] tokens) {
		return new Terminal(name, new Tokens(tokens), (TokenBits.count(tokens) > 0) ? 1 : Rules.NEVER, (_) -> false);
	}

	static Terminal ofJson(Grammar schema) {
		return new Terminal("a JSON value", new Json(schema), schema.newMatcher().endingLength(),
				(b) -> schema.newMatcher().advance(Bytes.of(b)));
	}

	static Terminal withNoText(String name) {
		return ofTokens(name, new long[0]);
	}

	sealed interface Kind permits Lexer, Tokens, Json {

	}

	/** Any one of some tokens, as {@link TokenBits}. */
	@SuppressWarnings("ArrayRecordComponent")
	record Tokens(long[] members) implements Kind {
	}

	record Json(Grammar schema) implements Kind {
	}

}

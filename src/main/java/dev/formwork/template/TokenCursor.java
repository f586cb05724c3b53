package dev.formwork.template;

import java.util.List;
import java.util.function.Supplier;

import dev.formwork.template.TemplateToken.Kind;

/** The parsers' position in the lexer's tokens. */
final class TokenCursor {

	private static final int MAX_NESTING = 100;

	private final List<TemplateToken> tokens;

	private int position;

	private int nesting;

	TokenCursor(List<TemplateToken> tokens) {
		this.tokens = tokens;
	}

	TemplateToken peek() {
		return this.tokens.get(Math.min(this.position, this.tokens.size() - 1));
	}

	TemplateToken next() {
		TemplateToken token = peek();
		this.position++;
		return token;
	}

	boolean at(Kind kind) {
		return peek().kind() == kind;
	}

	/** Whether the next token is this keyword or operator. */
	boolean at(String word) {
		return at(0, word);
	}

	boolean at(int ahead, String word) {
		TemplateToken token = this.tokens.get(Math.min(this.position + ahead, this.tokens.size() - 1));
		return (token.kind() == Kind.NAME || token.kind() == Kind.OPERATOR) && token.text().equals(word);
	}

	boolean skip(String word) {
		boolean found = at(word);
		if (found) {
			this.position++;
		}
		return found;
	}

	void expect(String word) {
		if (!skip(word)) {
			throw expected("'" + word + "'");
		}
	}

	String expectName() {
		if (!at(Kind.NAME)) {
			throw expected("a name");
		}
		return next().text();
	}

	void expectTagEnd() {
		if (!at(Kind.TAG_END)) {
			throw expected("the end of the tag");
		}
		this.position++;
	}

	/** Runs a recursive parse, with a depth limit that prevents a stack overflow. */
	<T> T nested(Supplier<T> parser) {
		if (++this.nesting > MAX_NESTING) {
			throw error("The template nests too deeply");
		}
		T result = parser.get();
		this.nesting--;
		return result;
	}

	TemplateException expected(String what) {
		return error("Expected %s but found %s".formatted(what, at(Kind.END) ? "the end" : "'" + peek().text() + "'"));
	}

	TemplateException error(String message) {
		return new TemplateException(message).at(peek().line());
	}

}

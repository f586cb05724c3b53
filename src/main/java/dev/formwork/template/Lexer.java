package dev.formwork.template;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.formwork.template.TemplateToken.Kind;

/**
 * Cuts a template into tokens, and applies Jinja's whitespace rules with
 * {@code trim_blocks} and {@code lstrip_blocks} on.
 */
final class Lexer {

	private static final Pattern TAG_START = Pattern.compile("\\{[{%#][-+]?");

	private static final Pattern RAW_START = Pattern.compile("\\s*raw\\s*(?=-?%})");

	private static final Pattern RAW_END = Pattern.compile("(\\{%[-+]?)\\s*endraw\\s*(?=[-+]?%})");

	private static final Pattern COMMENT_END = Pattern.compile("[-+]?#}");

	private static final Pattern STATEMENT_END = Pattern.compile("[-+]?%}");

	private static final Pattern OUTPUT_END = Pattern.compile("-?}}");

	private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");

	/** After a dot, digits are an index: {@code a.0.1} holds no fraction. */
	private static final Pattern NUMBER = Pattern
		.compile("(?<!\\.)\\d[\\d_]*(\\.\\d[\\d_]*)?([eE][-+]?\\d+)?|\\d[\\d_]*");

	private static final Pattern OPERATOR = Pattern.compile("//|\\*\\*|[=!<>]=|[-+*/%~<>=.:|,()\\[\\]{}]");

	private static final Pattern NUMERIC_ESCAPE = Pattern
		.compile("[0-7]{1,3}|x\\p{XDigit}{2}|u\\p{XDigit}{4}|U00(0\\p{XDigit}|10)\\p{XDigit}{4}");

	private final String source;

	private final Matcher matcher;

	private final List<TemplateToken> tokens = new ArrayList<>();

	private int position;

	private int line = 1;

	private Lexer(String source) {
		this.source = source;
		this.matcher = TAG_START.matcher(source).useTransparentBounds(true);
	}

	static List<TemplateToken> scan(String source) {
		String text = source.replace("\r\n", "\n").replace('\r', '\n');
		Lexer lexer = new Lexer(text.endsWith("\n") ? text.substring(0, text.length() - 1) : text);
		while (lexer.finds(TAG_START)) {
			lexer.scanTag();
		}
		lexer.add(Kind.DATA, lexer.source.substring(lexer.position));
		lexer.advanceTo(lexer.source.length());
		lexer.add(Kind.END, "");
		return lexer.tokens;
	}

	private void scanTag() {
		String opening = this.matcher.group();
		addDataBefore(opening);
		if (opening.charAt(1) == '#') {
			require(finds(COMMENT_END), "A comment is not closed");
			closeTag();
		}
		else if (opening.charAt(1) == '{') {
			add(Kind.OUTPUT_START, opening);
			scanInside(OUTPUT_END);
		}
		else if (sees(RAW_START)) {
			closeRawTag();
			require(finds(RAW_END), "A raw block is not closed");
			addDataBefore(this.matcher.group(1));
			closeRawTag();
		}
		else {
			add(Kind.STATEMENT_START, opening);
			scanInside(STATEMENT_END);
		}
	}

	/** Adds the text up to the current match, less the whitespace that the tag takes. */
	private void addDataBefore(String opening) {
		int end = this.matcher.start();
		if (opening.endsWith("-")) {
			while (end > this.position && Text.isSpace(this.source.charAt(end - 1))) {
				end--;
			}
		}
		else if (!opening.endsWith("+") && opening.charAt(1) != '{') {
			int indent = end;
			while (indent > this.position && !startsLine(indent) && Text.isSpace(this.source.charAt(indent - 1))) {
				indent--;
			}
			end = startsLine(indent) ? indent : end;
		}
		add(Kind.DATA, this.source.substring(this.position, end));
		advanceTo(this.matcher.end());
	}

	private boolean startsLine(int offset) {
		return offset == 0 || this.source.charAt(offset - 1) == '\n';
	}

	private void closeRawTag() {
		boolean opens = this.matcher.pattern() == RAW_START;
		advanceTo(this.matcher.end());
		require(sees(STATEMENT_END), "A tag is not closed");
		if (opens && !this.matcher.group().startsWith("-")) {
			// Unlike other tags, the opening of a raw block keeps the newline after it.
			advanceTo(this.matcher.end());
		}
		else {
			closeTag();
		}
	}

	/** Passes the current match, and the whitespace that it takes. */
	private void closeTag() {
		String closing = this.matcher.group();
		advanceTo(this.matcher.end());
		if (closing.startsWith("-")) {
			skipSpaces();
		}
		else if (!closing.startsWith("+") && !closing.equals("}}") && this.source.startsWith("\n", this.position)) {
			advanceTo(this.position + 1);
		}
	}

	private void scanInside(Pattern end) {
		int openBrackets = 0;
		for (skipSpaces(); openBrackets > 0 || !sees(end); skipSpaces()) {
			require(this.position < this.source.length(), "A tag is not closed");
			char first = this.source.charAt(this.position);
			if (first == '\'' || first == '"') {
				scanString(first);
				continue;
			}
			Kind kind = sees(NAME) ? Kind.NAME : (sees(NUMBER) ? Kind.NUMBER : Kind.OPERATOR);
			require(kind != Kind.OPERATOR || sees(OPERATOR), "Unexpected character '" + first + "'");
			openBrackets += ("([{".indexOf(first) >= 0) ? 1 : ((")]}".indexOf(first) >= 0) ? -1 : 0);
			add(kind, this.matcher.group());
			advanceTo(this.matcher.end());
		}
		add(Kind.TAG_END, this.matcher.group());
		closeTag();
	}

	private void scanString(char quote) {
		StringBuilder value = new StringBuilder();
		take();
		for (char c = take(); c != quote; c = take()) {
			if (c == '\\') {
				scanEscape(value);
			}
			else {
				value.append(c);
			}
		}
		add(Kind.STRING, value.toString());
	}

	private void scanEscape(StringBuilder value) {
		if (sees(NUMERIC_ESCAPE)) {
			String escape = this.matcher.group();
			value.appendCodePoint(Character.isDigit(escape.charAt(0)) ? Integer.parseInt(escape, 8)
					: Integer.parseInt(escape.substring(1), 16));
			advanceTo(this.matcher.end());
			return;
		}
		char c = take();
		int known = "abfnrtv\\'\"".indexOf(c);
		if (known >= 0) {
			value.append("\007\b\f\n\r\t\013\\'\"".charAt(known));
		}
		else if (c != '\n') {
			value.append('\\').append(c);
		}
	}

	private char take() {
		require(this.position < this.source.length(), "A string is not closed");
		advanceTo(this.position + 1);
		return this.source.charAt(this.position - 1);
	}

	private void skipSpaces() {
		while (this.position < this.source.length() && Text.isSpace(this.source.charAt(this.position))) {
			take();
		}
	}

	private boolean sees(Pattern pattern) {
		return this.matcher.usePattern(pattern).region(this.position, this.source.length()).lookingAt();
	}

	private boolean finds(Pattern pattern) {
		return this.matcher.usePattern(pattern).region(this.position, this.source.length()).find();
	}

	private void advanceTo(int offset) {
		for (; this.position < offset; this.position++) {
			this.line += (this.source.charAt(this.position) == '\n') ? 1 : 0;
		}
	}

	private void add(Kind kind, String text) {
		if (kind != Kind.DATA || !text.isEmpty()) {
			this.tokens.add(new TemplateToken(kind, text, this.line));
		}
	}

	private void require(boolean condition, String complaint) {
		if (!condition) {
			throw new TemplateException(complaint).at(this.line);
		}
	}

}

package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.PythonWord;
import dev.formwork.constraint.symbols.RawStrings;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * LFM2's arguments, as in a Python call: {@code city='Paris', days=[1, 2], exact=True)}.
 * A string has either kind of quote, and JSON's words count as well as Python's. The
 * arguments end at the closing parenthesis. Clients get compact JSON.
 *
 * @param depth how many lists and dictionaries are open
 * @param quote the one that opened the latest string
 * @param owed the rest of a Python word, which comes before the part
 * @param beforeEscape the place before a backslash, which {@code \'} goes back to
 */
record PythonNotation(Part part, int depth, byte quote, String owed,
		Document.@Nullable Mark beforeEscape) implements Notation {

	static final PythonNotation START = new PythonNotation(Part.START, 0, (byte) '"', "", null);

	private static final byte[] QUOTE = Bytes.of('"');

	/**
	 * How the characters begin that need a backslash. Where none may come it is masked,
	 * or a model whose first choice is forbidden would take it as a way out.
	 */
	private static final List<String> ESCAPED = List.of("'", "\\\"", "\\\\", "\\n", "\\r", "\\t", "\\b", "\\f",
			"\\u000", "\\u001", "\\udc", "\\udd", "\\ude", "\\udf");

	private PythonNotation at(Part part) {
		return new PythonNotation(part, this.depth, this.quote, "", null);
	}

	private PythonNotation owing(String owed) {
		return new PythonNotation(this.part, this.depth, this.quote, owed, null);
	}

	private PythonNotation inString(byte quote) {
		return new PythonNotation(Part.STRING, this.depth, quote, "", null);
	}

	@Override
	public @Nullable PythonNotation read(byte symbol, Document document) {
		if (Lexicon.isMarker(symbol)) {
			return null;
		}
		if (!this.owed.isEmpty()) {
			return (symbol == this.owed.charAt(0)) ? owing(this.owed.substring(1)) : null;
		}
		return switch (this.part) {
			case START -> document.write(Bytes.of(symbol)) ? at(Part.BEFORE_KEY) : null;
			case BEFORE_SPACE -> (symbol == ' ') ? afterSpace() : afterSpace().read(symbol, document);
			case BEFORE_KEY -> (symbol == ')' && document.write(Bytes.of('}'))) ? this
					: document.write(QUOTE) ? at(Part.KEY).read(symbol, document) : null;
			// An equals sign is part of a key only where the key cannot end.
			case KEY -> (symbol == '=' && document.write(bytes("\":"))) ? at(Part.BETWEEN)
					: document.write(RawStrings.escape(symbol)) ? this : null;
			case BETWEEN -> readBetween(symbol, document);
			case STRING -> readString(symbol, document);
			case ESCAPE -> readEscape(symbol, document);
		};
	}

	/** Python keeps a backslash that begins no escape, as in a regular expression. */
	@Override
	public @Nullable Notation readAsMeant(byte symbol, Document document) {
		boolean stray = this.part == Part.ESCAPE && "'\"\\/bfnrtu".indexOf(symbol) < 0;
		return (stray && document.write(Bytes.of('\\'))) ? at(Part.STRING).read(symbol, document)
				: read(symbol, document);
	}

	private @Nullable PythonNotation readBetween(byte symbol, Document document) {
		if (symbol == '"' || symbol == '\'') {
			return document.write(QUOTE) ? inString(symbol) : null;
		}
		PythonWord word = PythonWord.startingWith(symbol);
		if (word != null) {
			return document.write(bytes(word.json())) ? at(Part.BETWEEN).owing(word.rest()) : null;
		}
		if (this.depth == 0 && (symbol == ')' || symbol == '}')) {
			return (symbol == ')' && document.write(Bytes.of('}'))) ? this : null;
		}
		return document.write(Bytes.of(symbol)) ? afterPunctuation(symbol) : null;
	}

	private @Nullable PythonNotation readString(byte symbol, Document document) {
		if (symbol == this.quote) {
			return document.write(QUOTE) ? at(Part.BETWEEN) : null;
		}
		if (symbol != '\\') {
			return document.write(RawStrings.escape(symbol)) ? this : null;
		}
		Document.Mark before = document.mark();
		boolean escapes = ESCAPED.stream().anyMatch((start) -> document.accepts(bytes(start)))
				&& document.write(Bytes.of(symbol));
		return escapes ? new PythonNotation(Part.ESCAPE, this.depth, this.quote, "", before) : null;
	}

	private @Nullable PythonNotation readEscape(byte symbol, Document document) {
		if (symbol == '\'' && this.beforeEscape != null) {
			document.rewind(this.beforeEscape);
		}
		return document.write(Bytes.of(symbol)) ? at(Part.STRING) : null;
	}

	private PythonNotation afterSpace() {
		return at((this.depth == 0) ? Part.BEFORE_KEY : Part.BETWEEN);
	}

	private PythonNotation afterPunctuation(byte symbol) {
		return switch (symbol) {
			case '[', '{' -> new PythonNotation(Part.BETWEEN, this.depth + 1, this.quote, "", null);
			case ']', '}' -> new PythonNotation(Part.BETWEEN, this.depth - 1, this.quote, "", null);
			case ',', ':' -> at(Part.BEFORE_SPACE);
			default -> at(Part.BETWEEN);
		};
	}

	@Override
	public Document.@Nullable Mark undecidedSince() {
		return this.beforeEscape;
	}

	@Override
	public PythonNotation decided() {
		return owing(this.owed);
	}

	@Override
	public byte stringEnd() {
		return this.quote;
	}

	@Override
	public void allow(Document document, AllowedTokens allowed) {
		if (this.part == Part.KEY || this.part == Part.STRING || this.part == Part.ESCAPE) {
			document.allowInRawString(document.matcher(), allowed);
		}
		else {
			allowed.clear();
			ReadableTokens.addAll(document.lexicon(), document, allowed);
		}
	}

	@Override
	public Spelling spell(byte[] json) {
		return spell(json, false);
	}

	/** The model chooses each string's kind of quote, and how to escape one. */
	@Override
	public byte[] dictate(byte[] json) {
		return (this.part == Part.ESCAPE) ? Bytes.NONE : spell(json, true).symbols();
	}

	private Spelling spell(byte[] json, boolean stopsAtString) {
		ByteArrayOutputStream symbols = new ByteArrayOutputStream();
		symbols.writeBytes(bytes(this.owed));
		PythonNotation state = owing("");
		for (int at = 0; at < json.length;) {
			boolean beforeValue = state.part == Part.BETWEEN || (state.part == Part.BEFORE_SPACE && state.depth > 0);
			if (stopsAtString && beforeValue && json[at] == '"') {
				break;
			}
			if (state.part == Part.KEY && json[at] != '"') {
				at = RawStrings.unescape(json, at, symbols);
			}
			else {
				state = state.spell(json[at++], symbols);
			}
		}
		return new Spelling(symbols.toByteArray(), state);
	}

	/** Spells a byte that is no character of a key. */
	private PythonNotation spell(byte json, ByteArrayOutputStream symbols) {
		return switch (this.part) {
			case START -> at(Part.BEFORE_KEY);
			case BEFORE_SPACE -> afterSpace().spell(json, with(symbols, " "));
			case BEFORE_KEY -> (json == '"') ? at(Part.KEY) : at(Part.BETWEEN).spell(json, symbols);
			case KEY -> {
				symbols.write('=');
				yield at(Part.BETWEEN);
			}
			case BETWEEN -> {
				if (this.depth == 0 && (json == ':' || json == '}')) {
					with(symbols, (json == '}') ? ")" : "");
					yield this;
				}
				symbols.write(json);
				yield (json == '"') ? inString(json) : afterPunctuation(json);
			}
			case STRING -> {
				if (json == '"') {
					symbols.write(this.quote);
					yield at(Part.BETWEEN);
				}
				with(symbols, (json == this.quote) ? "\\" : "").write(json);
				yield at((json == '\\') ? Part.ESCAPE : Part.STRING);
			}
			case ESCAPE -> {
				symbols.write(json);
				yield at(Part.STRING);
			}
		};
	}

	private static ByteArrayOutputStream with(ByteArrayOutputStream symbols, String more) {
		symbols.writeBytes(bytes(more));
		return symbols;
	}

	@Override
	public byte[] toJson(byte[] symbols) {
		ByteArrayOutputStream json = new ByteArrayOutputStream();
		int quote = (this.part == Part.STRING || this.part == Part.ESCAPE) ? this.quote : 0;
		for (int at = 0; at < symbols.length; at++) {
			byte symbol = symbols[at];
			PythonWord word = PythonWord.at(symbols, at);
			if (symbol == quote || (quote == 0 && (symbol == '"' || symbol == '\''))) {
				quote = (quote == 0) ? symbol : 0;
				json.write('"');
			}
			else if (quote != 0 && symbol == '\\' && at + 1 < symbols.length) {
				with(json, (symbols[++at] == '\'') ? "" : "\\").write(symbols[at]);
			}
			else if (quote != 0) {
				json.writeBytes(RawStrings.escape(symbol));
			}
			else if (word != null) {
				with(json, word.json());
				at += word.rest().length();
			}
			else {
				json.write((symbol == ')') ? '}' : symbol);
			}
		}
		return json.toByteArray();
	}

	private static byte[] bytes(String symbols) {
		return symbols.getBytes(StandardCharsets.ISO_8859_1);
	}

	enum Part {

		/** Before the opening brace, which the layout supplies. */
		START,

		/** After a comma or a colon, where one space may come. */
		BEFORE_SPACE,

		/** The keys of a dictionary are strings, so these are the arguments' own. */
		BEFORE_KEY, KEY,

		BETWEEN, STRING, ESCAPE

	}

}

package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.RawStrings;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Gemma 4's arguments, as in <code>{city:&lt;|"|&gt;Paris&lt;|"|&gt;,days:3}</code>: keys
 * are bare, and strings stand between two markers with no escapes. Clients get JSON.
 *
 * @param quote the marker around strings
 * @param open the opening bracket of each open container, outermost first
 */
record GemmaNotation(byte quote, Part part, String open) implements Notation {

	private static final byte[] QUOTE = Bytes.of('"');

	private static final byte[] KEY_END = { '"', ':' };

	static GemmaNotation start(byte quote) {
		return new GemmaNotation(quote, Part.BETWEEN, "");
	}

	@Override
	public @Nullable Notation read(byte symbol, Document document) {
		if (symbol == this.quote) {
			return (this.part != Part.KEY && document.write(QUOTE)) ? afterQuote() : null;
		}
		if (Lexicon.isMarker(symbol)) {
			return null;
		}
		if (this.part == Part.BEFORE_KEY && symbol != '}') {
			return document.write(QUOTE) ? at(Part.KEY).read(symbol, document) : null;
		}
		// A colon is part of a key only where the key cannot end.
		if (this.part == Part.KEY && symbol == ':' && document.write(KEY_END)) {
			return at(Part.BETWEEN);
		}
		if (this.part == Part.KEY || this.part == Part.STRING) {
			return document.write(RawStrings.escape(symbol)) ? this : null;
		}
		return (symbol != '"' && document.write(Bytes.of(symbol))) ? afterPunctuation(symbol) : null;
	}

	@Override
	public void allow(Document document, AllowedTokens allowed) {
		Matcher matcher = document.matcher().copy();
		if (this.part == Part.BETWEEN || (this.part == Part.BEFORE_KEY && !matcher.advance(QUOTE))) {
			allowed.clear();
			ReadableTokens.addAll(document.lexicon(), document, allowed);
		}
		else {
			document.allowInRawString(matcher, allowed);
		}
	}

	@Override
	public Spelling spell(byte[] json) {
		ByteArrayOutputStream symbols = new ByteArrayOutputStream();
		GemmaNotation state = this;
		for (int at = 0; at < json.length;) {
			if (json[at] == '"') {
				if (state.part == Part.BEFORE_KEY || state.part == Part.KEY) {
					state = state.at((state.part == Part.KEY) ? Part.BETWEEN : Part.KEY);
				}
				else {
					symbols.write(this.quote);
					state = state.afterQuote();
				}
				at++;
			}
			else if (state.part == Part.KEY || state.part == Part.STRING) {
				at = RawStrings.unescape(json, at, symbols);
			}
			else {
				symbols.write(json[at]);
				state = state.afterPunctuation(json[at++]);
			}
		}
		return new Spelling(symbols.toByteArray(), state);
	}

	@Override
	public byte stringEnd() {
		return this.quote;
	}

	@Override
	public byte[] toJson(byte[] symbols) {
		ByteArrayOutputStream json = new ByteArrayOutputStream();
		boolean inString = this.part == Part.STRING;
		for (byte symbol : symbols) {
			inString ^= symbol == this.quote;
			json.writeBytes((symbol == this.quote) ? QUOTE : inString ? RawStrings.escape(symbol) : Bytes.of(symbol));
		}
		return json.toByteArray();
	}

	private GemmaNotation afterQuote() {
		return at((this.part == Part.STRING) ? Part.BETWEEN : Part.STRING);
	}

	private GemmaNotation afterPunctuation(byte symbol) {
		return switch (symbol) {
			case '{' -> new GemmaNotation(this.quote, Part.BEFORE_KEY, this.open + '{');
			case '[' -> new GemmaNotation(this.quote, Part.BETWEEN, this.open + '[');
			case '}', ']' ->
				new GemmaNotation(this.quote, Part.BETWEEN, this.open.substring(0, this.open.length() - 1));
			case ',' -> at(this.open.endsWith("{") ? Part.BEFORE_KEY : Part.BETWEEN);
			default -> this;
		};
	}

	private GemmaNotation at(Part part) {
		return new GemmaNotation(this.quote, part, this.open);
	}

	enum Part {

		BETWEEN, BEFORE_KEY, KEY, STRING

	}

}

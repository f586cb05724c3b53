package dev.formwork.constraint;

import java.io.ByteArrayOutputStream;

import dev.formwork.grammar.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Gemma 4's arguments, as in <code>{city:&lt;|"|&gt;Paris&lt;|"|&gt;,days:3}</code>: keys
 * are bare, and strings stand between two markers with no escapes. Clients get JSON.
 *
 * @param quote the marker around strings
 * @param open the opening bracket of each open container, outermost first
 */
record GemmaNotation(byte quote, Place place, String open) implements Notation {

	private static final byte[] QUOTE = Bytes.of('"');

	private static final byte[] KEY_END = { '"', ':' };

	static GemmaNotation start(byte quote) {
		return new GemmaNotation(quote, Place.BETWEEN, "");
	}

	@Override
	public @Nullable Notation read(byte symbol, Document document) {
		if (symbol == this.quote) {
			return (this.place != Place.KEY && document.write(QUOTE)) ? afterQuote() : null;
		}
		if (Lexicon.isMarker(symbol)) {
			return null;
		}
		if (this.place == Place.BEFORE_KEY && symbol != '}') {
			return document.write(QUOTE) ? at(Place.KEY).read(symbol, document) : null;
		}
		// A colon is part of a key only where the key cannot end.
		if (this.place == Place.KEY && symbol == ':' && document.write(KEY_END)) {
			return at(Place.BETWEEN);
		}
		if (this.place == Place.KEY || this.place == Place.STRING) {
			return document.write(RawStrings.escape(symbol)) ? this : null;
		}
		return (symbol != '"' && document.write(Bytes.of(symbol))) ? afterPunctuation(symbol) : null;
	}

	@Override
	public void allow(Document document, AllowedTokens allowed) {
		Matcher matcher = document.matcher().copy();
		if (this.place == Place.BETWEEN || (this.place == Place.BEFORE_KEY && !matcher.advance(QUOTE))) {
			allowed.clear();
			document.lexicon().addReadable(document, allowed);
		}
		else {
			RawStrings.allow(matcher, document, allowed);
		}
	}

	@Override
	public Spelling spell(byte[] json) {
		ByteArrayOutputStream symbols = new ByteArrayOutputStream();
		GemmaNotation state = this;
		for (int at = 0; at < json.length;) {
			if (json[at] == '"') {
				if (state.place == Place.BEFORE_KEY || state.place == Place.KEY) {
					state = state.at((state.place == Place.KEY) ? Place.BETWEEN : Place.KEY);
				}
				else {
					symbols.write(this.quote);
					state = state.afterQuote();
				}
				at++;
			}
			else if (state.place == Place.KEY || state.place == Place.STRING) {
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
		boolean inString = this.place == Place.STRING;
		for (byte symbol : symbols) {
			inString ^= symbol == this.quote;
			json.writeBytes((symbol == this.quote) ? QUOTE : inString ? RawStrings.escape(symbol) : Bytes.of(symbol));
		}
		return json.toByteArray();
	}

	private GemmaNotation afterQuote() {
		return at((this.place == Place.STRING) ? Place.BETWEEN : Place.STRING);
	}

	private GemmaNotation afterPunctuation(byte symbol) {
		return switch (symbol) {
			case '{' -> new GemmaNotation(this.quote, Place.BEFORE_KEY, this.open + '{');
			case '[' -> new GemmaNotation(this.quote, Place.BETWEEN, this.open + '[');
			case '}', ']' ->
				new GemmaNotation(this.quote, Place.BETWEEN, this.open.substring(0, this.open.length() - 1));
			case ',' -> at(this.open.endsWith("{") ? Place.BEFORE_KEY : Place.BETWEEN);
			default -> this;
		};
	}

	private GemmaNotation at(Place place) {
		return new GemmaNotation(this.quote, place, this.open);
	}

	enum Place {

		BETWEEN, BEFORE_KEY, KEY, STRING

	}

}

package dev.formwork.constraint;

import java.io.ByteArrayOutputStream;

import org.jspecify.annotations.Nullable;

/**
 * A string without quotes or escapes, for an answer that is one of some choices or
 * matches a pattern. The matcher starts after the opening quote, and the end of the
 * sequence is the closing one.
 */
record PlainTextNotation() implements Notation {

	@Override
	public @Nullable Notation read(byte symbol, Document document, Output output) {
		if (symbol == Lexicon.END) {
			return document.match(Bytes.of('"')) ? this : null;
		}
		if (Lexicon.isMarker(symbol) || !document.match(RawStrings.escape(symbol))) {
			return null;
		}
		output.write(document.channel(), Bytes.of(symbol));
		return this;
	}

	@Override
	public void allow(Document document, AllowedTokens allowed) {
		RawStrings.allow(document.matcher(), document, allowed);
	}

	@Override
	public Spelling spell(byte[] json) {
		ByteArrayOutputStream symbols = new ByteArrayOutputStream();
		for (int at = 0; at < json.length;) {
			if (json[at] == '"') {
				symbols.write(Lexicon.END);
				break;
			}
			at = RawStrings.unescape(json, at, symbols);
		}
		return new Spelling(symbols.toByteArray(), this);
	}

}

package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.RawStrings;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A string without quotes or escapes, for an answer that is one of some choices or
 * matches a pattern. The matcher starts after the opening quote, and the end of the
 * sequence is the closing one.
 */
record PlainTextNotation() implements Notation {

	@Override
	public @Nullable Notation read(byte symbol, Document document) {
		if (symbol == Lexicon.END) {
			return document.match(Bytes.of('"')) ? this : null;
		}
		return (!Lexicon.isMarker(symbol) && document.write(RawStrings.escape(symbol), Bytes.of(symbol))) ? this : null;
	}

	@Override
	public byte stringEnd() {
		return Lexicon.END;
	}

	@Override
	public byte[] toJson(byte[] symbols) {
		ByteArrayOutputStream json = new ByteArrayOutputStream();
		for (byte symbol : symbols) {
			json.writeBytes(RawStrings.escape(symbol));
		}
		return json.toByteArray();
	}

	@Override
	public void allow(Document document, AllowedTokens allowed) {
		document.allowInRawString(document.matcher(), allowed);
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

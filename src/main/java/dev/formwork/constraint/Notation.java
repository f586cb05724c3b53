package dev.formwork.constraint;

import org.jspecify.annotations.Nullable;

/**
 * How a model spells a value, translated byte by byte for a matcher that knows only JSON.
 * An instance is an immutable state of that translation.
 */
interface Notation {

	Notation JSON = new Json();

	/**
	 * Gives the document the JSON that a symbol stands for.
	 * @return the state after it, or null if it may not come here
	 */
	@Nullable Notation read(byte symbol, Document document, Output output);

	/** Sets {@code allowed} to the tokens that stay within the document, or end it. */
	void allow(Document document, AllowedTokens allowed);

	/** Translates the other way. An escape that is cut short is left out. */
	Spelling spell(byte[] json);

	@SuppressWarnings("ArrayRecordComponent")
	record Spelling(byte[] symbols, Notation after) {
	}

	/** JSON itself. */
	record Json() implements Notation {

		@Override
		public @Nullable Notation read(byte symbol, Document document, Output output) {
			return (!Lexicon.isMarker(symbol) && document.write(Bytes.of(symbol), output)) ? this : null;
		}

		@Override
		public void allow(Document document, AllowedTokens allowed) {
			allowed.setTo(document.matcher());
			// Some markers have bytes, which to the matcher are text like any other.
			allowed.retain(document.lexicon().text());
			if (document.matcher().canEnd()) {
				for (int token : document.lexicon().endTokens()) {
					allowed.add(token);
				}
			}
		}

		@Override
		public Spelling spell(byte[] json) {
			return new Spelling(json, this);
		}

	}

}

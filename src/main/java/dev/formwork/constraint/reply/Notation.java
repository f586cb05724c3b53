package dev.formwork.constraint.reply;

import dev.formwork.constraint.AllowedTokens;
import org.jspecify.annotations.Nullable;

/**
 * How a model spells a value, translated byte by byte for a matcher that knows only JSON.
 * An instance is an immutable state of that translation.
 */
interface Notation {

	/**
	 * Gives the document the JSON that a symbol stands for, to the letter.
	 * @return the state after it, or null if it may not come here
	 */
	@Nullable Notation read(byte symbol, Document document);

	/**
	 * As {@link #read}, but forgiving of the slips whose meaning is plain. It may rewind
	 * the document over the symbols that were {@link #undecidedSince() undecided}.
	 */
	default @Nullable Notation readAsMeant(byte symbol, Document document) {
		return read(symbol, document);
	}

	/**
	 * Where the symbols begin whose meaning the next ones may change; null if none do.
	 */
	default Document.@Nullable Mark undecidedSince() {
		return null;
	}

	/** This state, with the latest symbols taken to the letter for good. */
	default Notation decided() {
		return this;
	}

	/** This state, in which the open number is to reach the client with no exponent. */
	default Notation withPlainNumber() {
		return this;
	}

	/** Whether the quote that has just closed a string looks like a character of it. */
	default boolean mayReopenString() {
		return false;
	}

	/** Whether it spells JSON's punctuation with far more symbols. */
	default boolean hasTags() {
		return false;
	}

	/** The symbol that ends a string value. */
	byte stringEnd();

	/** Sets {@code allowed} to the tokens that stay within the document, or end it. */
	void allow(Document document, AllowedTokens allowed);

	/** Translates JSON into symbols. An escape that is cut short is left out. */
	Spelling spell(byte[] json);

	/** Spells JSON that must come next, as far as the model has no choice of spelling. */
	default byte[] dictate(byte[] json) {
		return spell(json).symbols();
	}

	/**
	 * Translates symbols that no matcher has seen, as far as JSON's strings go: whatever
	 * is wrong outside them stays as it is.
	 */
	byte[] toJson(byte[] symbols);

	@SuppressWarnings("ArrayRecordComponent")
	record Spelling(byte[] symbols, Notation after) {
	}

}

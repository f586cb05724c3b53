package dev.formwork.constraint.reply;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One part of a reply, such as its reasoning or a call's arguments, as a state machine
 * over the {@link Lexicon}'s symbols. A phase may hand over to the next between any two
 * symbols, so a token may span phases, as <code>"}}</code> does at the end of a call.
 */
sealed interface Phase permits Prose, Fork, Document, Sentence, Phase.Lookahead, Phase.Finished {

	/**
	 * Reads a symbol. This phase is used up, whatever the result: {@link #copy()} it
	 * first to keep it.
	 * @return the phase after the symbol, or null if it may not come here
	 */
	@Nullable Phase read(byte symbol, Output output);

	/** Sets {@code allowed} to the tokens that may come next. */
	void allow(AllowedTokens allowed);

	/** The symbols that must come next, as far as this phase knows. */
	default byte[] forced() {
		return Bytes.NONE;
	}

	/**
	 * Writes what was held back, as no more is coming to decide what it is.
	 * @return the phase that it belongs to
	 */
	default Phase settle(Output output) {
		return this;
	}

	/**
	 * Whether a call is under way whose tool is not yet known. The client has had nothing
	 * of such a call.
	 */
	default boolean awaitsName() {
		return false;
	}

	/** What may come next, in words. */
	default String expected() {
		return "any text";
	}

	default Phase copy() {
		return this;
	}

	default @Nullable Phase read(byte[] symbols, Output output) {
		Phase phase = this;
		for (int i = 0; i < symbols.length && phase != null; i++) {
			phase = phase.read(symbols[i], output);
		}
		return phase;
	}

	/** As {@link #read(byte, Output)}, for a whole token. */
	default @Nullable Phase read(int token, Lexicon lexicon, Output output) {
		byte[] symbols = lexicon.symbols(token);
		return (symbols.length > 0) ? read(symbols, output) : null;
	}

	/**
	 * The model going on, with no mask, from a token that the mask forbade. It ends with
	 * the value that the token was part of. Its symbols are passed on as they are.
	 * Immutable.
	 */
	final class Lookahead implements Phase {

		private final Lexicon lexicon;

		private final Conflict conflict;

		private final byte[] written;

		Lookahead(Lexicon lexicon, Conflict conflict, byte[] written) {
			this.lexicon = lexicon;
			this.conflict = conflict;
			this.written = written;
		}

		@Override
		public @Nullable Phase read(byte symbol, Output output) {
			return read(Bytes.of(symbol), output);
		}

		@Override
		public Phase read(byte[] symbols, Output output) {
			output.write(Channel.TEXT, symbols);
			byte[] all = Bytes.concat(this.written, symbols);
			return this.conflict.isWholeWith(all) ? Finished.INSTANCE : new Lookahead(this.lexicon, this.conflict, all);
		}

		@Override
		public void allow(AllowedTokens allowed) {
			allowed.setTo(this.lexicon.spelled());
		}

	}

	/** The end of the reply. */
	enum Finished implements Phase {

		INSTANCE;

		@Override
		public @Nullable Phase read(byte symbol, Output output) {
			return null;
		}

		@Override
		public void allow(AllowedTokens allowed) {
			allowed.clear();
		}

		@Override
		public String expected() {
			return "nothing";
		}

	}

}

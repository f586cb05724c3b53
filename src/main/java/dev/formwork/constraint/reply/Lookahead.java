package dev.formwork.constraint.reply;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The model going on, with no mask, from a token that the mask forbade. It ends with the
 * value that the token was part of. Its symbols are passed on as they are. Immutable.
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

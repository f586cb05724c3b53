package dev.formwork.constraint.reply;

import dev.formwork.cfg.CfgMatcher;
import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * An answer that a context-free grammar governs. It goes to the client as it is written.
 */
final class Sentence implements Phase {

	/**
	 * Where the grammar lets whitespace go on for ever, a model that is denied its choice
	 * may do just that.
	 */
	private static final int LONGEST_BLANK_RUN = 256;

	private final Lexicon lexicon;

	private final CfgMatcher matcher;

	/** The bytes of whitespace that the text ends with. */
	private int blankRun;

	Sentence(Lexicon lexicon, CfgMatcher matcher) {
		this.lexicon = lexicon;
		this.matcher = matcher;
	}

	@Override
	public @Nullable Phase read(byte symbol, Output output) {
		if (symbol == Lexicon.END) {
			return this.matcher.canEnd() ? Finished.INSTANCE : null;
		}
		if (Lexicon.isMarker(symbol)) {
			return read(this.lexicon.markerToken(symbol), this.lexicon, output);
		}
		return this.matcher.advance(Bytes.of(symbol)) ? written(Bytes.of(symbol), output) : null;
	}

	/** A grammar may name a token, and then its bytes do not say enough. */
	@Override
	public @Nullable Phase read(int token, Lexicon lexicon, Output output) {
		if (lexicon.vocabulary().isEnd(token)) {
			return read(Lexicon.END, output);
		}
		return this.matcher.advance(token) ? written(lexicon.vocabulary().bytes(token), output) : null;
	}

	private Phase written(byte[] bytes, Output output) {
		for (byte value : bytes) {
			this.blankRun = Bytes.isWhitespace(value) ? this.blankRun + 1 : 0;
		}
		output.write(Channel.ANSWER, bytes);
		return this.matcher.isFinished() ? Finished.INSTANCE : this;
	}

	@Override
	public void allow(AllowedTokens allowed) {
		allowed.setToMaskOf(this.matcher);
		if (hasLongBlankRun()) {
			allowed.removeUnlessAll(this::isBlank);
		}
	}

	boolean isBlank(int token) {
		return this.lexicon.vocabulary().isText(token)
				&& Bytes.firstVisible(this.lexicon.vocabulary().bytes(token)) < 0;
	}

	boolean hasLongBlankRun() {
		return this.blankRun >= LONGEST_BLANK_RUN;
	}

	@Override
	public byte[] forced() {
		return this.matcher.forcedBytes();
	}

	@Override
	public String expected() {
		return this.matcher.expected();
	}

	@Override
	public Sentence copy() {
		Sentence copy = new Sentence(this.lexicon, this.matcher.copy());
		copy.blankRun = this.blankRun;
		return copy;
	}

	/** Whether a token may come next, and would bring the end nearer. */
	boolean isShortenedBy(int token) {
		Phase after = copy().read(token, this.lexicon, Output.NOWHERE);
		return after != null
				&& (!(after instanceof Sentence next) || next.matcher.endingLength() < this.matcher.endingLength());
	}

	Lexicon lexicon() {
		return this.lexicon;
	}

	CfgMatcher matcher() {
		return this.matcher;
	}

}

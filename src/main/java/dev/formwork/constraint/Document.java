package dev.formwork.constraint;

import java.util.function.Supplier;

import dev.formwork.grammar.Matcher;
import org.jspecify.annotations.Nullable;

/** A value that a grammar governs: the answer, or one call's arguments. */
final class Document implements Phase {

	private static final double NEGLIGIBLE_LOGIT_GAP = 10;

	private final Lexicon lexicon;

	private final Channel channel;

	private final Supplier<Phase> next;

	private final Matcher matcher;

	private Notation notation;

	/** The bytes in the open string, or -1 outside strings. */
	private int stringLength = -1;

	private boolean escaped;

	private boolean afterDigit;

	/**
	 * @param next gives the phase that follows once no more of the value may come
	 */
	Document(Lexicon lexicon, Channel channel, Matcher matcher, Notation notation, Supplier<Phase> next) {
		this.lexicon = lexicon;
		this.channel = channel;
		this.matcher = matcher;
		this.notation = notation;
		this.next = next;
	}

	@Override
	public @Nullable Phase read(byte symbol, Output output) {
		Notation after = this.notation.read(symbol, this, output);
		if (after == null) {
			return (symbol == Lexicon.END && this.matcher.canEnd()) ? Finished.INSTANCE : null;
		}
		this.notation = after;
		return this.matcher.isFinished() ? this.next.get() : this;
	}

	/** Gives the matcher some JSON; returns false, and stays put, if it may not come. */
	boolean match(byte[] json) {
		if (!this.matcher.advance(json)) {
			return false;
		}
		for (byte value : json) {
			if (value == '"' && !this.escaped) {
				this.stringLength = (this.stringLength < 0) ? 0 : -1;
			}
			else if (this.stringLength >= 0) {
				this.stringLength++;
			}
			this.escaped = value == '\\' && !this.escaped;
			this.afterDigit = value >= '0' && value <= '9';
		}
		return true;
	}

	/** As {@link #match}, and passes the JSON on to the client. */
	boolean write(byte[] json, Output output) {
		boolean matched = match(json);
		if (matched) {
			output.write(this.channel, json);
		}
		return matched;
	}

	@Override
	public void allow(AllowedTokens allowed) {
		this.notation.allow(this, allowed);
		if (this.channel == Channel.ARGUMENTS) {
			// Models close the arguments and the call around them with one token.
			addReadable(this.lexicon.pastBrace(), allowed);
		}
	}

	void addReadable(int[] tokens, AllowedTokens allowed) {
		for (int token : tokens) {
			if (!allowed.contains(token) && copy().read(this.lexicon.symbols(token), Output.NOWHERE) != null) {
				allowed.add(token);
			}
		}
	}

	/**
	 * Gives the bare quote the probability of the forbidden tokens that begin with one.
	 * <p>
	 * A model that would end a string with <code>",</code> where no member may follow has
	 * still chosen to end the string. Masking alone loses that choice, and the next best
	 * token is often more text, as in {@code "Paris,"}.
	 * @param logits a whole row
	 */
	void creditClosingQuote(float[] logits, AllowedTokens allowed) {
		if (this.stringLength < 0 || this.escaped || !(this.notation instanceof Notation.Json)) {
			return;
		}
		int quote = this.lexicon.longestToken(Bytes.of('"'), 0);
		if (!allowed.contains(quote)) {
			return;
		}
		double total = logits[quote];
		for (int token : this.lexicon.startingWithQuote()) {
			if (!allowed.contains(token) && logits[token] > total - NEGLIGIBLE_LOGIT_GAP) {
				total = Math.max(total, logits[token]) + Math.log1p(Math.exp(-Math.abs(total - logits[token])));
			}
		}
		logits[quote] = (float) total;
	}

	@Override
	public byte[] forced() {
		return this.notation.spell(this.matcher.forcedBytes()).symbols();
	}

	@Override
	public Document copy() {
		Document copy = new Document(this.lexicon, this.channel, this.matcher.copy(), this.notation, this.next);
		copy.stringLength = this.stringLength;
		copy.escaped = this.escaped;
		copy.afterDigit = this.afterDigit;
		return copy;
	}

	/** The bytes in the open string or key, or -1 if there is none. */
	int stringLength() {
		return this.stringLength;
	}

	/** Whether the open string is a key. This costs as much as an ending. */
	boolean isInKey() {
		byte[] ending = this.matcher.ending().bytes();
		int quote = this.escaped ? 1 : 0;
		while (quote < ending.length && ending[quote] != '"') {
			quote += (ending[quote] == '\\') ? 2 : 1;
		}
		return quote + 1 < ending.length && ending[quote + 1] == ':';
	}

	/** Whether the symbol would lengthen a number that could also end here. */
	boolean continuesNumber(byte symbol) {
		return this.stringLength < 0 && this.afterDigit
				&& ((symbol >= '0' && symbol <= '9') || symbol == '.' || symbol == 'e' || symbol == 'E');
	}

	Lexicon lexicon() {
		return this.lexicon;
	}

	Channel channel() {
		return this.channel;
	}

	Matcher matcher() {
		return this.matcher;
	}

	Notation notation() {
		return this.notation;
	}

}

package dev.formwork.constraint.reply;

import java.util.Arrays;
import java.util.function.Supplier;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Free text or reasoning, which runs to the end of the sequence or to an exit: the marker
 * that closes reasoning or opens a call. Whatever may be the start of the exit is held
 * back, with the line breaks before it. Immutable.
 */
final class Prose implements Phase {

	private static final int HELD_LINE_BREAKS = 2;

	private final Rules rules;

	private final byte[] held;

	private final boolean begun;

	private Prose(Rules rules, byte[] held, boolean begun) {
		this.rules = rules;
		this.held = held;
		this.begun = begun;
	}

	/**
	 * Text with no exit.
	 * @param markersAsText markers that mean nothing in this reply, and are written out
	 */
	static Prose text(Lexicon lexicon, byte[] markersAsText) {
		return new Prose(new Rules(lexicon, Channel.TEXT, Bytes.NONE, () -> Finished.INSTANCE, markersAsText),
				Bytes.NONE, true);
	}

	/** Text with no exit, which may end only once it has more than line breaks. */
	static Prose nonEmptyText(Lexicon lexicon) {
		return new Prose(text(lexicon, Bytes.NONE).rules, Bytes.NONE, false);
	}

	static Prose until(Lexicon lexicon, Channel channel, byte[] exit, Supplier<Phase> next) {
		return new Prose(new Rules(lexicon, channel, exit, next, Bytes.NONE), Bytes.NONE, channel != Channel.REASONING);
	}

	boolean isReasoning() {
		return this.rules.channel() == Channel.REASONING;
	}

	/** The symbols that lead out of this phase from here. */
	byte[] exit() {
		int matched = this.held.length - lineBreaks(this.held, 0);
		return Arrays.copyOfRange(this.rules.exit(), matched, this.rules.exit().length);
	}

	@Override
	public @Nullable Phase read(byte symbol, Output output) {
		if (symbol == Lexicon.END) {
			if (!mayEnd()) {
				return null;
			}
			settle(output);
			return Finished.INSTANCE;
		}
		if (!this.begun && symbol == '\n') {
			return this;
		}
		if (this.rules.exit().length == 0) {
			if (!write(symbol, output)) {
				return null;
			}
			return this.begun ? this : new Prose(this.rules, Bytes.NONE, true);
		}
		byte[] pending = (this.held.length == 0) ? Bytes.of(symbol) : Bytes.concat(this.held, Bytes.of(symbol));
		int start = 0;
		for (; start < pending.length && !mayLeadOut(pending, start); start++) {
			if (!write(pending[start], output)) {
				return null;
			}
		}
		if (pending.length - start - lineBreaks(pending, start) == this.rules.exit().length) {
			return this.rules.next().get();
		}
		if (this.begun && this.held.length == 0 && start == pending.length) {
			return this;
		}
		return new Prose(this.rules, Arrays.copyOfRange(pending, start, pending.length), true);
	}

	private boolean mayEnd() {
		return this.begun || isReasoning();
	}

	private boolean mayLeadOut(byte[] pending, int start) {
		int from = start + lineBreaks(pending, start);
		return from - start <= HELD_LINE_BREAKS && Arrays.equals(pending, from, pending.length, this.rules.exit(), 0,
				Math.min(pending.length - from, this.rules.exit().length));
	}

	private static int lineBreaks(byte[] symbols, int start) {
		int end = start;
		while (end < symbols.length && symbols[end] == '\n') {
			end++;
		}
		return end - start;
	}

	private boolean write(byte symbol, Output output) {
		if (!Lexicon.isMarker(symbol)) {
			output.write(this.rules.channel(), Bytes.of(symbol));
			return true;
		}
		for (byte marker : this.rules.markersAsText()) {
			if (marker == symbol) {
				Lexicon lexicon = this.rules.lexicon();
				output.write(this.rules.channel(), lexicon.vocabulary().bytes(lexicon.markerToken(symbol)));
				return true;
			}
		}
		return false;
	}

	/**
	 * The mask is slightly too wide. Where the exit is spelled as text, a token that
	 * completes it and then goes on wrongly is refused only when it is read.
	 */
	@Override
	public void allow(AllowedTokens allowed) {
		Lexicon lexicon = this.rules.lexicon();
		allowed.setTo(lexicon.text());
		if (mayEnd()) {
			Arrays.stream(lexicon.endTokens()).forEach(allowed::add);
		}
		byte[] exit = this.rules.exit();
		if (exit.length > 0 && Lexicon.isMarker(exit[0])) {
			allowed.add(lexicon.markerToken(exit[0]));
		}
		for (byte marker : this.rules.markersAsText()) {
			allowed.add(lexicon.markerToken(marker));
		}
	}

	@Override
	public Phase settle(Output output) {
		output.write(this.rules.channel(), this.held);
		return new Prose(this.rules, Bytes.NONE, true);
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Rules(Lexicon lexicon, Channel channel, byte[] exit, Supplier<Phase> next, byte[] markersAsText) {
	}

}

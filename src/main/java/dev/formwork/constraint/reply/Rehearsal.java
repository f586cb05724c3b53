package dev.formwork.constraint.reply;

import dev.formwork.constraint.Place;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Follows tokens that a reply might go on with, and writes nothing. It knows the grammar,
 * but not the token budget or the logits, so the reply itself may take another way.
 * Immutable.
 */
@Internal
public final class Rehearsal {

	private final Phase phase;

	private final Lexicon lexicon;

	/** The latest token, or -1. */
	private final int previous;

	private @Nullable ForcedTokens forced;

	private Rehearsal(Phase phase, Lexicon lexicon, int previous) {
		this.phase = phase;
		this.lexicon = lexicon;
		this.previous = previous;
	}

	/**
	 * Starts where a reply stands.
	 * @param previous the reply's latest token, or -1 if it has none
	 */
	public static Rehearsal at(Place place, Lexicon lexicon, int previous) {
		return new Rehearsal(place.snapshot().phase(), lexicon, previous);
	}

	/** Null if the token may not come next. */
	public @Nullable Rehearsal after(int token) {
		Phase next = this.phase.copy().read(token, this.lexicon, Output.NOWHERE);
		return (next != null) ? new Rehearsal(next, this.lexicon, token) : null;
	}

	public boolean isFinished() {
		return this.phase instanceof Phase.Finished;
	}

	/** Null outside a document. */
	public @Nullable JsonCursor cursor() {
		return (this.phase instanceof Document document) ? document.cursor() : null;
	}

	/** What jump-forward would write here. */
	public int[] forcedTokens() {
		return forced().tokens();
	}

	/** The token that the grammar suggests, forced or not; or -1. */
	public int suggestedToken() {
		return (forced().tokens().length > 0) ? forced().tokens()[0] : forced().withheld();
	}

	private ForcedTokens forced() {
		if (this.forced == null) {
			this.forced = ForcedTokens.after(this.phase, this.previous, this.lexicon);
		}
		return this.forced;
	}

	/** Whether forcing this token here would need the logits that it replaces. */
	public boolean judges(int forcedToken) {
		return this.phase instanceof Document document && ValueWatch.judgesForced(document, forcedToken);
	}

	/** The first token of a text, as the tokenizer would split it here. */
	public int firstTokenOf(byte[] text) {
		int[] tokens = ForcedTokens.encode(text, this.previous, this.lexicon);
		return (tokens.length > 0) ? tokens[0] : -1;
	}

}

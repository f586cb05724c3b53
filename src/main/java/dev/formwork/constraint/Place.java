package dev.formwork.constraint;

import java.util.Optional;

import dev.formwork.grammar.Matcher;

/**
 * Where a sequence stood after one of its tokens, for any thread to ask about. Making one
 * costs nothing: a phase never changes once a token has led to it, and all the work is
 * done by whoever asks.
 */
public final class Place {

	private final Phase phase;

	private final Lexicon lexicon;

	Place(Phase phase, Lexicon lexicon) {
		this.phase = phase;
		this.lexicon = lexicon;
	}

	/** A matcher of the caller's own, if a document is being written. */
	public Optional<Matcher> matcher() {
		return (this.phase instanceof Document document) ? Optional.of(document.matcher().copy()) : Optional.empty();
	}

	public boolean isReasoning() {
		return this.phase instanceof Prose prose && prose.isReasoning();
	}

	/** The bytes in the document's open string or key, or -1 if there is none. */
	public int stringLength() {
		return (this.phase instanceof Document document) ? document.cursor().stringLength() : -1;
	}

	/** What may come next, in words. */
	public String expected() {
		return switch (this.phase) {
			case Document document -> document.matcher().expected();
			case Prose _, Lookahead _ -> "any text";
			case Fork _ -> "the start of an answer or a tool call, or a call's end";
			case Phase.Finished _ -> "nothing";
		};
	}

	/** How many tokens may come next. This computes a mask. */
	public int allowedTokens() {
		AllowedTokens allowed = new AllowedTokens(this.lexicon.size());
		this.phase.copy().allow(allowed);
		return allowed.count();
	}

}

package dev.formwork.constraint;

import java.util.Optional;

import dev.formwork.cfg.CfgMatcher;
import dev.formwork.constraint.reply.ReplyDecoder;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Internal;

/**
 * Where a sequence stood after one of its tokens. It never changes, so any thread may ask
 * about it, and the work of answering falls on that thread.
 */
public final class Place {

	private final ReplyDecoder.Snapshot snapshot;

	Place(ReplyDecoder.Snapshot snapshot) {
		this.snapshot = snapshot;
	}

	/** A matcher of the caller's own, if a document is being written. */
	public Optional<Matcher> matcher() {
		return this.snapshot.matcher();
	}

	/**
	 * A matcher of the caller's own, if a context-free grammar governs what comes next.
	 */
	@Internal
	public Optional<CfgMatcher> grammarMatcher() {
		return this.snapshot.grammarMatcher();
	}

	@Internal
	public ReplyDecoder.Snapshot snapshot() {
		return this.snapshot;
	}

	public boolean isReasoning() {
		return this.snapshot.isReasoning();
	}

	/** The bytes in the document's open string or key, or -1 if there is none. */
	public int stringLength() {
		return this.snapshot.stringLength();
	}

	/** What may come next, in words. */
	public String expected() {
		return this.snapshot.expected();
	}

	/** How many tokens may come next. This computes a mask. */
	public int allowedTokens() {
		return this.snapshot.allowedTokens();
	}

}

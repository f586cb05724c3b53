package dev.formwork.generation.scheduler;

import dev.formwork.model.LanguageModel;

/** The memory that one model's KV caches may take, and what sequences need of it. */
final class KvBudget {

	/** Most replies use a small part of their {@code max_tokens}. */
	private static final int EXPECTED_REPLY_TOKENS = 256;

	private final LanguageModel model;

	private final long bytes;

	private final int contextLength;

	KvBudget(LanguageModel model, long bytes) {
		this.model = model;
		this.bytes = bytes;
		this.contextLength = longestSequence(model, bytes);
	}

	private static int longestSequence(LanguageModel model, long bytes) {
		int fits = 0;
		for (int most = model.contextLength(); fits < most;) {
			int middle = most - (most - fits) / 2;
			if (model.cacheBytes(middle) <= bytes) {
				fits = middle;
			}
			else {
				most = middle - 1;
			}
		}
		return fits;
	}

	long bytes() {
		return this.bytes;
	}

	/** The longest sequence that both the model and the budget hold. */
	int contextLength() {
		return this.contextLength;
	}

	/** What a sequence needs for the tokens that it has. */
	long neededBy(Sequence sequence) {
		return this.model.cacheBytes(sequence.length()) + ((sequence.scoring() != null) ? forBaseline(sequence) : 0);
	}

	/** What admission counts for a sequence: its tokens and a short reply. */
	long expectedFor(Sequence sequence) {
		return this.model.cacheBytes(Math.min(sequence.maxLength(), sequence.length() + EXPECTED_REPLY_TOKENS))
				+ forBaseline(sequence);
	}

	private long forBaseline(Sequence sequence) {
		return (sequence.baselineLength() > 0) ? this.model.cacheBytes(sequence.baselineLength()) : 0;
	}

}

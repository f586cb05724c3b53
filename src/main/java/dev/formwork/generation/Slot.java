package dev.formwork.generation;

import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sequence with what the scheduler knows about it. For the model's thread only. */
final class Slot {

	private static final Logger logger = LoggerFactory.getLogger(Slot.class);

	final Sequence sequence;

	/** Null until the sequence's first pass, and again if it has to be read anew. */
	LanguageModel.@Nullable Cache cache;

	/** Whether it has had a cache before, so that it is being read anew. */
	boolean begun;

	/** Whether it was in a batch that failed, and has yet to show that it was not why. */
	boolean suspect;

	boolean hurried;

	Slot(Sequence sequence) {
		this.sequence = sequence;
	}

	/** How many of the sequence's tokens the model has read. */
	int read() {
		return (this.cache != null) ? this.cache.length() : 0;
	}

	int unread() {
		return this.sequence.length() - read();
	}

	void dropCache() {
		LanguageModel.Cache dropped = this.cache;
		this.cache = null;
		if (dropped != null) {
			dropped.close();
		}
	}

	/** Does some of this sequence's work, so that a failure ends this one alone. */
	void guard(Runnable work) {
		try {
			work.run();
		}
		catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError ex) {
			fail(ex);
		}
	}

	void fail(Throwable fault) {
		if (!this.sequence.isOver()) {
			this.sequence.processor().recover(fault);
		}
		logger.error("Request {} met a fault in the engine", this.sequence.owner().requestId(), fault);
	}

}

package dev.formwork.model;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * A network with its weights. A model is loaded, run and closed on one platform thread,
 * because MLX allows no other; only the methods that describe it may be called elsewhere.
 */
public interface LanguageModel extends AutoCloseable {

	/** The length of a row of logits, which may exceed the vocabulary. */
	int logitsWidth();

	int contextLength();

	/**
	 * The memory that the weights take in the backend's layout, which may exceed their
	 * size in the files, or 0 if that is not known.
	 */
	default long weightBytes() {
		return 0;
	}

	/** The memory that a cache takes once it holds this many tokens. */
	long cacheBytes(int tokens);

	Cache newCache();

	/**
	 * Whether some layers keep a state in place of keys and values. Such a state cannot
	 * be rewound: see {@link Cache#restorable}.
	 */
	default boolean isRecurrent() {
		return false;
	}

	/**
	 * Whether an early prefix of a cache can be copied only if it has a
	 * {@link Cache#snapshot}, as with recurrent layers and sliding windows.
	 */
	default boolean usesSnapshots() {
		return isRecurrent();
	}

	/**
	 * Whether a prompt is read faster in passes of thousands of tokens than of hundreds.
	 */
	default boolean prefersLongPasses() {
		return false;
	}

	/** Whether its caches can {@link Cache#truncate}, which speculation needs. */
	default boolean canTruncate() {
		return false;
	}

	/** For how many of a step's last tokens one pass can give logits. */
	default int maxLogitRows() {
		return 1;
	}

	/**
	 * Appends each step's tokens to its cache, in one pass over the weights. A backend
	 * may return before the work is done, so that the caller computes masks meanwhile.
	 */
	Pass forward(List<Step> batch);

	@Override
	void close();

	/** The KV cache of one sequence: its state after the tokens processed so far. */
	interface Cache extends AutoCloseable {

		int length();

		/**
		 * An independent cache of the first {@code length} tokens of this one.
		 * @param length one that is {@link #restorable}
		 */
		Cache copyPrefix(int length);

		/**
		 * Like {@link #copyPrefix}, but closes this cache, and so needs no memory for
		 * two.
		 */
		default Cache takePrefix(int length) {
			try (Cache whole = this) {
				return whole.copyPrefix(length);
			}
		}

		/**
		 * The longest prefix, of at most this many tokens, that can be copied. On a
		 * recurrent model that is the whole cache, a {@link #snapshot} or nothing. With
		 * sliding windows, a prefix that ends within the latest pass can be copied too.
		 * @param length no more than the cache's
		 */
		default int restorable(int length) {
			return length;
		}

		/**
		 * Keeps a length restorable as the cache grows. A cache may forget older
		 * snapshots to keep their number small.
		 * @param length one that is restorable now
		 */
		default void snapshot(int length) {
		}

		/** Makes the next pass tentative, until {@link #truncate} has been called. */
		default void beginTentative() {
		}

		/**
		 * Keeps as much of a tentative pass as it can, up to a length. A recurrent model
		 * keeps either all of the pass or nothing.
		 * @param length from the cache's length before the pass to its length now
		 */
		default void truncate(int length) {
			throw new UnsupportedOperationException("This model's caches cannot be truncated");
		}

		/** What the snapshots take, beyond {@link LanguageModel#cacheBytes}. */
		default long snapshotBytes() {
			return 0;
		}

		/** Drops snapshots, the earliest first, until they take no more than this. */
		default void shrinkSnapshots(long bytes) {
		}

		@Override
		void close();

	}

	/**
	 * One sequence's part in a batch.
	 *
	 * @param wantsLogits false for a chunk of a prompt that more chunks follow
	 * @param earlierRows how many tokens before the last want logits too; less than
	 * {@link #maxLogitRows()}
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Step(Cache cache, int[] tokens, boolean wantsLogits, int earlierRows) {

		public Step {
			if (earlierRows != 0 && (earlierRows < 0 || earlierRows >= tokens.length || !wantsLogits)) {
				throw new IllegalArgumentException("A step cannot have " + earlierRows + " earlier rows of logits");
			}
		}

		public Step(Cache cache, int[] tokens, boolean wantsLogits) {
			this(cache, tokens, wantsLogits, 0);
		}

	}

	/** A forward pass under way. It must be closed before the next one starts. */
	interface Pass extends AutoCloseable {

		/**
		 * Waits for the logits that follow each step's last token, and writes them by
		 * token id. Both arrays have one entry for each step of the batch, and before it
		 * one for each of the step's {@link Step#earlierRows()}.
		 * @param wanted the only ids that the caller will read, or null for all
		 * @param rows where each step's logits go; null for a step that wants none
		 */
		void readLogits(int[] @Nullable [] wanted, float[] @Nullable [] rows);

		@Override
		void close();

	}

}

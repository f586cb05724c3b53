package dev.formwork.tensor;

/**
 * The keys and values of one layer of one sequence, by position. It grows in steps and is
 * written in place.
 */
public interface KvCache extends AutoCloseable {

	/**
	 * A cache of the first {@code length} positions, which may be none. Writing to either
	 * cache, or closing it, leaves the other as it was.
	 */
	KvCache copyPrefix(int length);

	/**
	 * Allows the positions before this one to be freed, once a sliding window has left
	 * them behind. They may not be attended to afterwards, in this cache or a later copy
	 * of it.
	 */
	default void forgetBefore(int position) {
	}

	/** Frees the cache. Closing it again does nothing. */
	@Override
	void close();

}

package dev.formwork.tensor;

/**
 * The keys and values of one layer of one sequence, by position. It grows in steps and is
 * written in place. It keeps positions that a sliding window has left behind, so that any
 * prefix can be copied.
 */
public interface KvCache extends AutoCloseable {

	/**
	 * A cache of the first {@code length} positions, which may be none. Writing to either
	 * cache, or closing it, leaves the other as it was.
	 */
	KvCache copyPrefix(int length);

	/** Frees the cache. Closing it again does nothing. */
	@Override
	void close();

}

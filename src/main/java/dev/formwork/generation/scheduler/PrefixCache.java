package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the KV caches of finished sequences, so that a prompt with the same beginning
 * skips that part of its prefill. A chat's second turn, for example, copies the cache of
 * its first, and prefills only the new message. The entries use whatever part of the KV
 * budget no running sequence needs, and the least recently used is evicted first. For the
 * model's thread only.
 */
final class PrefixCache {

	/** Few enough to search one by one. */
	private static final int MAX_ENTRIES = 64;

	private final LanguageModel model;

	/** The least recently used comes first. */
	private final List<Entry> entries = new ArrayList<>();

	private long bytes;

	PrefixCache(LanguageModel model) {
		this.model = model;
	}

	static int sharedLength(int[] one, int oneLength, int[] other, int otherLength) {
		int mismatch = Arrays.mismatch(one, 0, oneLength, other, 0, otherLength);
		return (mismatch < 0) ? oneLength : mismatch;
	}

	/**
	 * Takes ownership of a cache, which holds the start of {@code tokens}. An older entry
	 * is evicted if the new one contains its whole prompt, since all that is lost is a
	 * reply that is unlikely to be continued.
	 */
	void add(int[] tokens, int promptLength, LanguageModel.Cache cache) {
		Entry added = new Entry(Arrays.copyOf(tokens, cache.length()), Math.min(promptLength, cache.length()), cache);
		for (Entry entry : List.copyOf(this.entries)) {
			if (entry.shared(added.tokens(), added.tokens().length) >= entry.promptLength()) {
				evict(entry);
			}
		}
		if (this.entries.size() == MAX_ENTRIES) {
			evict(this.entries.getFirst());
		}
		this.entries.add(added);
		this.bytes += bytesOf(cache);
	}

	/** The longest prefix of the first {@code length} tokens that some entry can give. */
	@Nullable Match find(int[] tokens, int length) {
		Entry best = null;
		int longest = 0;
		for (Entry entry : this.entries.reversed()) {
			int restorable = entry.cache().restorable(entry.shared(tokens, length));
			if (restorable > longest) {
				best = entry;
				longest = restorable;
			}
		}
		if (best == null) {
			return null;
		}
		this.entries.remove(best);
		this.entries.add(best);
		return new Match(best.cache(), longest);
	}

	/** The longest prefix that some entry shares, whether or not it can give it. */
	int longestShared(int[] tokens, int length) {
		return this.entries.stream().mapToInt((entry) -> entry.shared(tokens, length)).max().orElse(0);
	}

	long bytes() {
		return this.bytes;
	}

	void shrinkTo(long maxBytes) {
		while (this.bytes > maxBytes && !this.entries.isEmpty()) {
			evict(this.entries.getFirst());
		}
	}

	void clear() {
		shrinkTo(-1);
	}

	private void evict(Entry entry) {
		this.entries.remove(entry);
		this.bytes -= bytesOf(entry.cache());
		entry.cache().close();
	}

	private long bytesOf(LanguageModel.Cache cache) {
		return this.model.cacheBytes(cache.length()) + cache.snapshotBytes();
	}

	/** The first {@code length} tokens of a cache that someone else owns. */
	record Match(LanguageModel.Cache cache, int length) {
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Entry(int[] tokens, int promptLength, LanguageModel.Cache cache) {

		int shared(int[] other, int otherLength) {
			return sharedLength(this.tokens, this.tokens.length, other, otherLength);
		}

	}

}

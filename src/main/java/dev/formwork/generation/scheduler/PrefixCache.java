package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the KV caches of finished sequences, so that a prompt with the same beginning
 * skips that part of its prefill. A chat's second turn, for example, copies the cache of
 * its first, and prefills only the new message. The entries use whatever part of the KV
 * budget no sequence needs. For the model's thread only.
 * <p>
 * A hit shows in a reply's usage and in its speed, which would let one client guess
 * another's prompt token by token. So an entry serves only its own
 * {@link Tenant#partition() partition}. The API key that holds the most loses its least
 * recently used entry first, so that no key can flush another's.
 */
final class PrefixCache {

	/** Few enough to search one by one. */
	private static final int MAX_ENTRIES = 64;

	private final LanguageModel model;

	/** The least recently used comes first. */
	private final List<Entry> entries = new ArrayList<>();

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
	void add(Tenant tenant, int[] tokens, int promptLength, LanguageModel.Cache cache) {
		Entry added = new Entry(tenant, Arrays.copyOf(tokens, cache.length()), Math.min(promptLength, cache.length()),
				cache, this.model.cacheBytes(cache.length()));
		for (Entry entry : List.copyOf(this.entries)) {
			if (entry.shared(tenant, added.tokens(), added.tokens().length) >= entry.promptLength()) {
				evict(entry);
			}
		}
		if (this.entries.size() == MAX_ENTRIES) {
			evict(nextToEvict((_) -> 1));
		}
		this.entries.add(added);
	}

	/** The longest prefix of the first {@code length} tokens that some entry can give. */
	@Nullable Match find(Tenant tenant, int[] tokens, int length) {
		Entry best = null;
		int longest = 0;
		for (Entry entry : this.entries.reversed()) {
			int restorable = entry.cache().restorable(entry.shared(tenant, tokens, length));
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
		return new Match(best, longest);
	}

	/** The longest prefix that some entry shares, whether or not it can give it. */
	int longestShared(Tenant tenant, int[] tokens, int length) {
		return this.entries.stream().mapToInt((entry) -> entry.shared(tenant, tokens, length)).max().orElse(0);
	}

	/**
	 * Gives a cache of a prefix, and shrinks to make room for it. The entry itself is
	 * handed over if there is no room for it beside a copy, or if memory is short and the
	 * new sequence would replace it anyway.
	 */
	LanguageModel.Cache restore(Match match, long maxBytes) {
		Entry entry = match.entry();
		boolean handsOver = entry.bytes() > maxBytes || (bytes() > maxBytes && match.length() >= entry.promptLength());
		this.entries.remove(entry);
		shrinkTo(handsOver ? maxBytes : maxBytes - entry.bytes());
		if (handsOver) {
			return entry.cache().takePrefix(match.length());
		}
		this.entries.add(entry);
		return entry.cache().copyPrefix(match.length());
	}

	boolean holds(Match match) {
		return this.entries.contains(match.entry());
	}

	long bytes() {
		return this.entries.stream().mapToLong(Entry::bytes).sum();
	}

	void shrinkTo(long maxBytes) {
		while (!this.entries.isEmpty() && bytes() > maxBytes) {
			Entry entry = nextToEvict(Entry::bytes);
			long snapshotsThatFit = entry.cache().snapshotBytes() - (bytes() - maxBytes);
			if (snapshotsThatFit >= 0) {
				entry.cache().shrinkSnapshots(snapshotsThatFit);
			}
			else {
				evict(entry);
			}
		}
	}

	void clear() {
		shrinkTo(-1);
	}

	private Entry nextToEvict(ToLongFunction<Entry> weight) {
		Map<String, Long> byKey = this.entries.stream()
			.collect(Collectors.groupingBy((entry) -> entry.tenant().key(), Collectors.summingLong(weight)));
		Long most = Collections.max(byKey.values());
		Entry oldest = this.entries.stream()
			.filter((entry) -> most.equals(byKey.get(entry.tenant().key())))
			.findFirst()
			.orElseThrow();
		// A key's only entry may be a long chat between two turns, which would lose all
		// of its cache to make room beside others' stale prompts.
		return !isLatestOfItsKey(oldest) ? oldest
				: this.entries.subList(0, this.entries.indexOf(oldest))
					.stream()
					.filter((entry) -> !isLatestOfItsKey(entry))
					.findFirst()
					.orElse(oldest);
	}

	private boolean isLatestOfItsKey(Entry entry) {
		return this.entries.subList(this.entries.indexOf(entry) + 1, this.entries.size())
			.stream()
			.noneMatch((later) -> later.tenant().key().equals(entry.tenant().key()));
	}

	private void evict(Entry entry) {
		this.entries.remove(entry);
		entry.cache().close();
	}

	/** The first {@code length} tokens of an entry. */
	record Match(Entry entry, int length) {

		LanguageModel.Cache copy() {
			return this.entry.cache().copyPrefix(this.length);
		}

	}

	@SuppressWarnings("ArrayRecordComponent")
	record Entry(Tenant tenant, int[] tokens, int promptLength, LanguageModel.Cache cache, long cacheBytes) {

		long bytes() {
			return this.cacheBytes + this.cache.snapshotBytes();
		}

		int shared(Tenant asker, int[] other, int otherLength) {
			return this.tenant.partition().equals(asker.partition())
					? sharedLength(this.tokens, this.tokens.length, other, otherLength) : 0;
		}

	}

}

package dev.formwork.store;

import java.time.Duration;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.Scheduler;
import org.jspecify.annotations.Nullable;

import org.springframework.cache.caffeine.CaffeineCache;

/**
 * A cache of byte arrays that makes room by dropping the oldest. Caffeine's own eviction
 * goes by frequency, and would turn away the newest response, which is the one that the
 * next request needs.
 */
final class OldestFirstCache extends CaffeineCache {

	/** For the key, and the cache's own bookkeeping. */
	static final int ENTRY_BYTES = 256;

	private final long maxBytes;

	OldestFirstCache(String name, long maxBytes, Duration maxAge) {
		super(name,
				Caffeine.newBuilder()
					.executor(Runnable::run)
					.scheduler(Scheduler.systemScheduler())
					.expireAfterWrite(maxAge)
					.maximumWeight(Long.MAX_VALUE)
					.weigher((_, value) -> ENTRY_BYTES + ((byte[]) value).length)
					.build(),
				false);
		this.maxBytes = maxBytes;
	}

	@Override
	public synchronized void put(Object key, @Nullable Object value) {
		super.put(key, value);
		Policy<Object, Object> policy = getNativeCache().policy();
		while (policy.eviction().orElseThrow().weightedSize().orElseThrow() > this.maxBytes) {
			getNativeCache().invalidateAll(policy.expireAfterWrite().orElseThrow().oldest(1).keySet());
			getNativeCache().cleanUp();
		}
	}

}

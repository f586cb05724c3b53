package dev.formwork.store;

import java.time.Duration;
import java.util.stream.IntStream;

import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class OldestFirstCacheTest {

	@Test
	void theNewestStayHoweverOftenTheOthersWereRead() {
		OldestFirstCache cache = new OldestFirstCache("one", 10L * (1000 + OldestFirstCache.ENTRY_BYTES),
				Duration.ofHours(1));
		for (int key = 0; key < 100; key++) {
			cache.put(key, new byte[1000]);
			IntStream.range(0, key).forEach(cache::get);
		}
		assertThat(cache.getNativeCache().asMap()).containsOnlyKeys(IntStream.range(90, 100).boxed().toArray());
	}

	@Test
	void aValueExpires() {
		OldestFirstCache cache = new OldestFirstCache("one", 1000, Duration.ofMillis(50));
		cache.put("key", new byte[1]);
		Awaitility.await().until(() -> cache.get("key") == null);
	}

}

package dev.formwork.store;

import dev.formwork.security.AccessProperties;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Puts the store in Redis if {@code spring.data.redis.url} names one, and otherwise in
 * memory.
 */
@Configuration(proxyBeanMethods = false)
class StoreConfiguration implements DisposableBean {

	private final @Nullable RedisConnection redis;

	StoreConfiguration(RedisProperties redis) {
		this.redis = redis.url().isEmpty() ? null : new RedisConnection(redis);
	}

	@Bean
	JsonStore jsonStore(StoreProperties properties, AccessProperties access, JsonMapper json) {
		long maxSize = properties.maxSize().toBytes();
		if (this.redis != null) {
			return new JsonStore(this.redis.caches(properties.maxAge()), json, maxSize);
		}
		// With a share each, no key's responses push out another's.
		long share = maxSize / Math.max(1, access.apiKeys().size());
		CacheManager memory = new SimpleCacheManager() {
			@Override
			protected Cache getMissingCache(String owner) {
				return new OldestFirstCache(owner, share, properties.maxAge());
			}
		};
		// A response is two values, and both have to fit.
		return new JsonStore(memory, json, Math.max(0, share / 2 - OldestFirstCache.ENTRY_BYTES));
	}

	@Override
	public void destroy() {
		if (this.redis != null) {
			this.redis.close();
		}
	}

}

package dev.formwork.store;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

import dev.formwork.settings.BadSettingException;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;

import org.springframework.cache.CacheManager;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.RedisSerializationContext;

/**
 * The connection to Redis. It is made at its first use, and while it is broken each
 * command fails at once.
 */
final class RedisConnection implements AutoCloseable {

	private static final Duration RECONNECT_DELAY = Duration.ofSeconds(1);

	private final ClientResources resources;

	private final LettuceConnectionFactory factory;

	RedisConnection(RedisProperties properties) {
		RedisURI uri = parse(properties.url());
		if (!properties.password().isEmpty()) {
			uri.setAuthentication(properties.password());
		}
		this.resources = ClientResources.builder().reconnectDelay(Delay.constant(RECONNECT_DELAY)).build();
		ClientOptions options = ClientOptions.builder()
			.disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
			.socketOptions(SocketOptions.builder().connectTimeout(properties.timeout()).build())
			.build();
		this.factory = new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(uri),
				LettuceClientConfiguration.builder()
					.apply(uri)
					.commandTimeout(properties.timeout())
					.clientResources(this.resources)
					.clientOptions(options)
					.build());
		this.factory.start();
	}

	private static RedisURI parse(String url) {
		try {
			return RedisURI.create(url);
		}
		catch (IllegalArgumentException | IllegalStateException mayQuoteThePassword) {
			throw new BadSettingException("spring.data.redis.url is not the URL of a Redis.",
					"Write it as redis://HOST:6379, or as rediss://USER:PASSWORD@HOST:6379/0.");
		}
	}

	CacheManager caches(Duration maxAge) {
		return RedisCacheManager
			.builder(
					RedisCacheWriter.create(this.factory, RedisCacheWriter.RedisCacheWriterConfigurer::immediateWrites))
			.cacheDefaults(RedisCacheConfiguration.defaultCacheConfig()
				.entryTtl(maxAge)
				.computePrefixWith((owner) -> "formwork:" + owner + ":")
				.serializeValuesWith(RedisSerializationContext.SerializationPair.byteArray()))
			.build();
	}

	@Override
	public void close() {
		this.factory.destroy();
		this.resources.shutdown(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
	}

}

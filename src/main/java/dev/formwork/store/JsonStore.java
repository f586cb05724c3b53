package dev.formwork.store;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

import dev.formwork.store.StoreException.Kind;
import dev.formwork.support.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.dao.DataAccessException;

/**
 * Keeps JSON in Spring's caches, one for each owner. A value is stored as
 * <code>{"version":
 * 1, "value": ...}</code>, so that a later release can tell what it is reading.
 */
@Internal
public final class JsonStore {

	static final int VERSION = 1;

	private static final Logger logger = LoggerFactory.getLogger(JsonStore.class);

	private final CacheManager caches;

	private final JsonMapper json;

	private final long largestValue;

	private final AtomicBoolean failing = new AtomicBoolean();

	JsonStore(CacheManager caches, JsonMapper json, long largestValue) {
		this.caches = caches;
		this.json = json;
		this.largestValue = largestValue;
	}

	/**
	 * Stores a value.
	 * @throws StoreException if it is not stored
	 */
	public void put(String owner, String key, JsonNode value) {
		byte[] stored = this.json
			.writeValueAsBytes(this.json.createObjectNode().put("version", VERSION).set("value", value));
		if (stored.length > this.largestValue) {
			throw new StoreException(Kind.TOO_LARGE,
					"It takes %d bytes, and formwork.responses.max-size leaves room for %d.".formatted(stored.length,
							this.largestValue));
		}
		use(owner, (cache) -> {
			cache.put(key, stored);
			return true;
		});
	}

	/**
	 * Finds a value.
	 * @param admit sees the stored bytes before they are parsed, and may refuse them
	 * @throws StoreException if there is no telling whether it is there, or it cannot be
	 * read
	 */
	public Optional<JsonNode> get(String owner, String key, Consumer<byte[]> admit) {
		return use(owner, (cache) -> Optional.ofNullable(cache.get(key, byte[].class))).map((stored) -> {
			admit.accept(stored);
			return read(stored);
		});
	}

	private JsonNode read(byte[] stored) {
		try {
			JsonNode envelope = this.json.readTree(stored);
			int version = envelope.path("version").intValue(0);
			if (version > VERSION) {
				throw new StoreException(Kind.UNREADABLE,
						"A newer release of Formwork stored it, in version %d of the format. This one reads version %d."
							.formatted(version, VERSION));
			}
			if (version == VERSION && envelope.has("value")) {
				return envelope.get("value");
			}
		}
		catch (JacksonException _) {
			// Its message would quote the value.
		}
		throw new StoreException(Kind.UNREADABLE, "What is stored under its id is damaged.");
	}

	public void remove(String owner, String key) {
		use(owner, (cache) -> cache.evictIfPresent(key));
	}

	/**
	 * The log gets one line when the store starts to fail, and one when it works again.
	 */
	private <T> T use(String owner, Function<Cache, T> action) {
		try {
			T result = action.apply(Objects.requireNonNull(this.caches.getCache(owner)));
			if (this.failing.getAndSet(false)) {
				logger.info("Redis works again");
			}
			return result;
		}
		catch (DataAccessException ex) {
			if (!this.failing.getAndSet(true)) {
				logger.warn("Responses can be neither stored nor read, because Redis (spring.data.redis.url) fails: {}",
						ex.getMostSpecificCause().getMessage());
			}
			throw new StoreException(Kind.UNAVAILABLE,
					"The Redis that keeps responses (spring.data.redis.url) is down or refuses this server. The server's log has the cause.");
		}
	}

}

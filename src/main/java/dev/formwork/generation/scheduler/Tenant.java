package dev.formwork.generation.scheduler;

import java.nio.charset.StandardCharsets;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

import org.springframework.util.DigestUtils;

/**
 * Whose a request is.
 *
 * @param key names the API key without giving it away; empty if there is none
 * @param partition only requests with the same one reuse each other's KV caches
 */
@Internal
public record Tenant(String key, String partition) {

	/**
	 * The tenant of a request.
	 * @param promptCacheKey a client's own further partition, of any length
	 * @param keysShare whether API keys trust each other with their prompts
	 */
	public static Tenant of(String key, @Nullable String promptCacheKey, boolean keysShare) {
		String own = (promptCacheKey != null)
				? DigestUtils.md5DigestAsHex(promptCacheKey.getBytes(StandardCharsets.UTF_8)) : "";
		return new Tenant(key, own + "/" + (keysShare ? "" : key));
	}

}

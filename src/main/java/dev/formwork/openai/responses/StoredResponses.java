package dev.formwork.openai.responses;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import dev.formwork.store.JsonStore;
import dev.formwork.store.StoreException;
import dev.formwork.web.ApiException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

import org.springframework.http.HttpStatus;

/**
 * One request's view of the responses that its API key has stored.
 * <p>
 * A response is two values. Its <em>input</em> is all the items that the model read,
 * those of earlier responses included, so it outlives them. That is written before the
 * model starts, which shows early whether the store works. The response itself is written
 * before the client hears of its end. An item's id is its response's with a number after
 * it, so items need no values of their own.
 */
final class StoredResponses {

	static final String PREFIX = "resp_";

	private static final Pattern RESPONSE_ID = Pattern.compile(PREFIX + "\\p{XDigit}{24}");

	private static final Pattern ITEM_ID = Pattern.compile("[a-z]+_(\\p{XDigit}{24})\\d+");

	private static final String INPUT = ":input";

	private static final String NOT_KEPT = " It may have expired or been deleted, or it was made with another API key or with \"store\": false.";

	private final JsonStore store;

	private final String owner;

	private final Consumer<byte[]> admit;

	private final Map<String, Optional<JsonNode>> loaded = new HashMap<>();

	/**
	 * @param admit books the memory for what is read
	 */
	StoredResponses(JsonStore store, String owner, Consumer<byte[]> admit) {
		this.store = store;
		this.owner = owner;
		this.admit = admit;
	}

	static String itemId(String prefix, String responseId, int index) {
		return prefix + responseId.substring(PREFIX.length()) + index;
	}

	JsonNode response(String id) {
		return load(id, "", null)
			.orElseThrow(() -> new ApiException(HttpStatus.NOT_FOUND, "response_not_found", null, noSuchResponse(id)));
	}

	/** The input and the output of a response, for another to go on from. */
	List<JsonNode> conversation(String id) {
		String param = "previous_response_id";
		return load(id, "", param)
			.flatMap((response) -> load(id, INPUT, param)
				.map((input) -> Stream.concat(input.valueStream(), response.path("output").valueStream()).toList()))
			.orElseThrow(() -> new ApiException(HttpStatus.BAD_REQUEST, "previous_response_not_found", param,
					noSuchResponse(id)));
	}

	JsonNode item(String id, String param) {
		return Optional.of(ITEM_ID.matcher(id))
			.filter(Matcher::matches)
			.flatMap((parts) -> load(PREFIX + parts.group(1), "", param))
			.flatMap((response) -> response.path("output")
				.valueStream()
				.filter((item) -> item.path("id").stringValue("").equals(id))
				.findFirst())
			.orElseThrow(() -> new ApiException(HttpStatus.NOT_FOUND, "item_not_found", param,
					"No stored response has the item " + ApiException.quote(id) + "." + NOT_KEPT));
	}

	private static String noSuchResponse(String id) {
		return "The response " + ApiException.quote(id) + " is not stored." + NOT_KEPT;
	}

	private Optional<JsonNode> load(String id, String part, @Nullable String param) {
		try {
			return RESPONSE_ID.matcher(id).matches()
					? this.loaded.computeIfAbsent(id + part, (key) -> this.store.get(this.owner, key, this.admit))
					: Optional.empty();
		}
		catch (StoreException ex) {
			throw failure("The response " + ApiException.quote(id) + " cannot be read. ", param, ex);
		}
	}

	/**
	 * Stores a response's input.
	 * @param required whether the request has asked for it. One that says nothing does
	 * not need the store.
	 * @return whether it was stored
	 */
	boolean saveInput(String id, List<JsonNode> items, boolean required) {
		return save(id + INPUT, JsonNodeFactory.instance.arrayNode().addAll(items), required);
	}

	/** As {@link #saveInput}. */
	boolean saveResponse(String id, JsonNode response, boolean required) {
		return save(id, response, required);
	}

	private boolean save(String key, JsonNode value, boolean required) {
		try {
			this.store.put(this.owner, key, value);
			return true;
		}
		catch (StoreException ex) {
			if (required) {
				throw failure("The response cannot be stored, and \"store\": false would do without. ", "store", ex);
			}
			return false;
		}
	}

	void delete(String id) {
		response(id);
		try {
			this.store.remove(this.owner, id + INPUT);
			this.store.remove(this.owner, id);
		}
		catch (StoreException ex) {
			throw failure("The response cannot be deleted. ", null, ex);
		}
	}

	/** Drops the input of a response that has not come about. */
	void discardInput(String id) {
		try {
			this.store.remove(this.owner, id + INPUT);
		}
		catch (StoreException _) {
			// It expires in time, and nothing can reach it without its response.
		}
	}

	private static ApiException failure(String what, @Nullable String param, StoreException cause) {
		String message = what + cause.getMessage();
		return switch (cause.kind()) {
			case UNAVAILABLE -> new ApiException(HttpStatus.SERVICE_UNAVAILABLE, "store_unavailable", param, message);
			case TOO_LARGE -> new ApiException(HttpStatus.CONTENT_TOO_LARGE, "request_too_large", param, message);
			case UNREADABLE -> new ApiException(HttpStatus.INTERNAL_SERVER_ERROR, "store_unreadable", param, message);
		};
	}

}

package dev.formwork.openai.responses;

import java.util.List;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stores one response, as far as the request and the server's settings ask for that.
 * Closing it drops what is stored of an unfinished one.
 */
final class ResponseRecord implements AutoCloseable {

	private final StoredResponses stored;

	private final String id;

	private final boolean required;

	private final boolean begun;

	private boolean finished;

	/**
	 * @param wanted whether to store it
	 * @param required whether a failure to do so fails the request
	 */
	ResponseRecord(StoredResponses stored, String id, List<JsonNode> input, boolean wanted, boolean required) {
		this.stored = stored;
		this.id = id;
		this.required = required;
		this.begun = wanted && stored.saveInput(id, input, required);
	}

	boolean isBegun() {
		return this.begun;
	}

	/**
	 * Stores the finished response, whose {@code store} then says whether that has
	 * worked.
	 */
	void finish(ObjectNode response) {
		try {
			this.finished = this.begun && this.stored.saveResponse(this.id, response, this.required);
		}
		finally {
			response.put("store", this.finished);
		}
	}

	@Override
	public void close() {
		if (this.begun && !this.finished) {
			this.stored.discardInput(this.id);
		}
	}

}

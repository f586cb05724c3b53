package dev.formwork.generation;

/**
 * A request as its client sent it.
 *
 * @param body shared, and not to be changed
 * @param key names the API key without giving it away; empty if there is none
 */
@SuppressWarnings("ArrayRecordComponent")
public record Submission(String id, String path, byte[] body, String key) {

	public Submission(String id, String path, byte[] body) {
		this(id, path, body, "");
	}

}

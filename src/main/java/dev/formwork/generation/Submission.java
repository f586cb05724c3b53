package dev.formwork.generation;

/**
 * A request as its client sent it.
 *
 * @param body shared, and not to be changed
 */
@SuppressWarnings("ArrayRecordComponent")
public record Submission(String id, String path, byte[] body) {
}

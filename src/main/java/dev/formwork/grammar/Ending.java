package dev.formwork.grammar;

import java.util.List;

/**
 * Bytes that complete a document, with no optional member, item or whitespace.
 *
 * @param placeholders the values in {@code bytes} that the schema leaves open and the
 * ending had to choose, in order; everything else is punctuation, a key or a constant
 */
@SuppressWarnings("ArrayRecordComponent")
public record Ending(byte[] bytes, List<Placeholder> placeholders) {

	/**
	 * A scalar or an empty container from offset {@code start} to just before
	 * {@code end}.
	 *
	 * @param pointer its place in the output
	 * @param begun whether this is the rest of a value that cannot end where it stands,
	 * such as half a date
	 */
	public record Placeholder(String pointer, int start, int end, boolean begun) {
	}

}

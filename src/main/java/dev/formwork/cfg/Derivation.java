package dev.formwork.cfg;

import java.util.List;

import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;

/** Text that the grammar has written by itself, in parts. */
@Internal
public record Derivation(List<Part> parts) {

	/** A control token has no bytes. */
	public byte[] bytes() {
		return Bytes.concat(this.parts.stream().map(Part::bytes).toArray(byte[][]::new));
	}

	/**
	 * Fixed text, one open choice or one token.
	 *
	 * @param token the one that the grammar asks for, or -1 if any that spell the bytes
	 * will do
	 * @param madeUp whether it is a name, a number or the like that the grammar left open
	 */
	@SuppressWarnings("ArrayRecordComponent")
	public record Part(byte[] bytes, int token, boolean madeUp) {
	}

}

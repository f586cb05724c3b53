package dev.formwork.text;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;

/**
 * Turns one sequence's token bytes into text as they arrive. A token may end inside a
 * character, whose bytes are then held back until it is whole. However the bytes are cut,
 * the pieces join to the same string, with U+FFFD for whatever is not UTF-8.
 */
public final class Utf8Decoder {

	private final CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder()
		.onMalformedInput(CodingErrorAction.REPLACE);

	private ByteBuffer held = ByteBuffer.allocate(0);

	/** The characters that these bytes complete; possibly none. */
	public String append(byte[] bytes) {
		this.held = ByteBuffer.allocate(this.held.remaining() + bytes.length).put(this.held).put(bytes).flip();
		return decode(false);
	}

	/** Ends the text: U+FFFD if it stopped inside a character, else nothing. */
	public String finish() {
		String rest = decode(true);
		this.decoder.reset();
		return rest;
	}

	/**
	 * Whether bytes are being held back.
	 * @deprecated nothing needs to ask: {@link #finish} gives whatever was held
	 */
	@Deprecated
	public boolean isMidCharacter() {
		return this.held.hasRemaining();
	}

	private String decode(boolean endOfInput) {
		CharBuffer text = CharBuffer.allocate(this.held.remaining());
		this.decoder.decode(this.held, text, endOfInput);
		return text.flip().toString();
	}

}

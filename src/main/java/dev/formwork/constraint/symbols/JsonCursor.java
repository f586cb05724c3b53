package dev.formwork.constraint.symbols;

import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A position in JSON's syntax, with the text of the scalar or key that is being written.
 * It knows nothing of a schema, and is only given bytes that a matcher has accepted.
 * Immutable.
 */
@Internal
public final class JsonCursor {

	public static final JsonCursor START = new JsonCursor(Position.BEFORE_VALUE, null, null, false);

	private final Position position;

	private final @Nullable Nesting nesting;

	private final @Nullable Text text;

	private final boolean escaped;

	private JsonCursor(Position position, @Nullable Nesting nesting, @Nullable Text text, boolean escaped) {
		this.position = position;
		this.nesting = nesting;
		this.text = text;
		this.escaped = escaped;
	}

	public JsonCursor after(byte value) {
		return switch (this.position) {
			case IN_STRING, IN_KEY -> afterStringByte(value);
			case IN_NUMBER -> isNumberByte(value) ? with(Position.IN_NUMBER, value) : afterPunctuation(value);
			// Only "true" and "false" have an e, and only "null" has two letters alike.
			case IN_LITERAL -> (value == 'e' || value == lastByte()) ? at(Position.AFTER_VALUE, this.nesting)
					: with(Position.IN_LITERAL, value);
			case BEFORE_VALUE, AFTER_VALUE, BEFORE_KEY, BEFORE_COLON -> afterPunctuation(value);
		};
	}

	private JsonCursor afterStringByte(byte value) {
		if (value == '"' && !this.escaped) {
			return at((this.position == Position.IN_KEY) ? Position.BEFORE_COLON : Position.AFTER_VALUE, this.nesting);
		}
		return new JsonCursor(this.position, this.nesting, new Text(value, this.text), value == '\\' && !this.escaped);
	}

	private JsonCursor afterPunctuation(byte value) {
		if (Bytes.isWhitespace(value)) {
			return (this.position == Position.IN_NUMBER) ? at(Position.AFTER_VALUE, this.nesting) : this;
		}
		return switch (value) {
			case '[' -> at(Position.BEFORE_VALUE, new Nesting(true, this.nesting));
			case '{' -> at(Position.BEFORE_KEY, new Nesting(false, this.nesting));
			case ']', '}' -> at(Position.AFTER_VALUE, (this.nesting != null) ? this.nesting.outer : null);
			case ',' -> at(isInArray() ? Position.BEFORE_VALUE : Position.BEFORE_KEY, this.nesting);
			case ':' -> at(Position.BEFORE_VALUE, this.nesting);
			case '"' -> with((this.position == Position.BEFORE_KEY) ? Position.IN_KEY : Position.IN_STRING, value);
			case 't', 'f', 'n' -> with(Position.IN_LITERAL, value);
			default -> with(Position.IN_NUMBER, value);
		};
	}

	private static JsonCursor at(Position position, @Nullable Nesting nesting) {
		return new JsonCursor(position, nesting, null, false);
	}

	private JsonCursor with(Position position, byte value) {
		return new JsonCursor(position, this.nesting, new Text(value, this.text), false);
	}

	public static boolean isNumberByte(byte value) {
		return Bytes.isDigit(value) || value == '.' || value == 'e' || value == 'E' || value == '-' || value == '+';
	}

	public Position position() {
		return this.position;
	}

	public boolean isAtRoot() {
		return this.nesting == null;
	}

	/** Whether the innermost open container is an array. */
	public boolean isInArray() {
		return this.nesting != null && this.nesting.isArray;
	}

	/** Whether the last byte was a backslash that opens an escape. */
	public boolean isEscaped() {
		return this.escaped;
	}

	/** Whether this is inside a string value, and not just after a backslash. */
	public boolean isInText() {
		return this.position == Position.IN_STRING && !this.escaped;
	}

	/** The bytes in the open string or key, or -1 if there is none. */
	public int stringLength() {
		return (this.position == Position.IN_STRING || this.position == Position.IN_KEY) ? textLength() - 1 : -1;
	}

	/** The length of the {@link #text()}. */
	public int textLength() {
		return (this.text != null) ? this.text.length : 0;
	}

	/** The last byte of the {@link #text()}, or 0. */
	public byte lastByte() {
		return (this.text != null) ? this.text.last : 0;
	}

	/** The JSON of the open scalar or key so far, with its opening quote. */
	public byte[] text() {
		return tail(textLength());
	}

	/** The end of the {@link #text()}, at most {@code count} bytes of it. */
	public byte[] tail(int count) {
		byte[] bytes = new byte[Math.min(count, textLength())];
		Text link = this.text;
		for (int i = bytes.length - 1; i >= 0 && link != null; i--, link = link.earlier) {
			bytes[i] = link.last;
		}
		return bytes;
	}

	public enum Position {

		BEFORE_VALUE, IN_STRING, IN_NUMBER, IN_LITERAL, AFTER_VALUE, BEFORE_KEY, IN_KEY, BEFORE_COLON

	}

	private static final class Nesting {

		final boolean isArray;

		final @Nullable Nesting outer;

		Nesting(boolean isArray, @Nullable Nesting outer) {
			this.isArray = isArray;
			this.outer = outer;
		}

	}

	/** A linked list of bytes, so that a cursor shares its text with the one before. */
	private static final class Text {

		final byte last;

		final @Nullable Text earlier;

		final int length;

		Text(byte last, @Nullable Text earlier) {
			this.last = last;
			this.earlier = earlier;
			this.length = (earlier != null) ? earlier.length + 1 : 1;
		}

	}

}

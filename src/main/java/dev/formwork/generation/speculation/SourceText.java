package dev.formwork.generation.speculation;

import java.util.Arrays;

import dev.formwork.constraint.symbols.Lexicon;
import org.jspecify.annotations.Nullable;

/**
 * Text that a reply may copy from. It is searched by bytes and not by tokens, because a
 * copy is often split otherwise: a prompt has {@code " Mart"} where a JSON string starts
 * with {@code "M"} and {@code "art"}.
 */
final class SourceText {

	/** How far a search goes each way, so that it takes microseconds in any context. */
	static final int SEARCHED_BYTES = 1 << 15;

	private static final int LONGEST_WORD = 32;

	private final Lexicon lexicon;

	private byte[] bytes = new byte[256];

	private int length;

	private int[] tokens = new int[64];

	/** Where each token begins. */
	private int[] starts = new int[64];

	private int count;

	SourceText(Lexicon lexicon) {
		this.lexicon = lexicon;
	}

	void append(int token) {
		byte[] symbols = this.lexicon.symbols(token);
		if (symbols.length == 0) {
			return;
		}
		if (this.count == this.tokens.length) {
			this.tokens = Arrays.copyOf(this.tokens, 2 * this.count);
			this.starts = Arrays.copyOf(this.starts, 2 * this.count);
		}
		if (this.length + symbols.length > this.bytes.length) {
			this.bytes = Arrays.copyOf(this.bytes, 2 * (this.length + symbols.length));
		}
		this.tokens[this.count] = token;
		this.starts[this.count++] = this.length;
		System.arraycopy(symbols, 0, this.bytes, this.length, symbols.length);
		this.length += symbols.length;
	}

	int length() {
		return this.length;
	}

	/**
	 * Finds the longest end of a text that has more after it here. Of equal matches it
	 * takes the first after {@code near}, or else the last before it.
	 * @param most how many of the text's last bytes count
	 * @param isValue whether those are a whole value, which should begin a word here
	 */
	@Nullable Match find(byte[] text, int most, boolean isValue, int near) {
		int bestScore = 0;
		int bestEnd = 0;
		int perfect = 2 * most + 1;
		int ahead = Math.clamp(this.length - near, 0, SEARCHED_BYTES);
		int places = (most > 0) ? ahead + Math.min(near, SEARCHED_BYTES) : 0;
		for (int i = 0; i < places && bestScore < perfect; i++) {
			int end = (i < ahead) ? near + i : near - 1 - (i - ahead);
			int matched = 0;
			while (matched < most && matched < end
					&& this.bytes[end - 1 - matched] == text[text.length - 1 - matched]) {
				matched++;
			}
			int score = 2 * matched + ((matched == most && (!isValue || beginsWord(end - matched))) ? 1 : 0);
			if (score > bestScore) {
				bestScore = score;
				bestEnd = end;
			}
		}
		return (bestScore > 0) ? new Match(bestEnd, bestScore / 2) : null;
	}

	private boolean beginsWord(int at) {
		return at == 0 || !isWordByte(this.bytes[at - 1]);
	}

	/** The match after more symbols, if the source goes on with them and beyond. */
	@Nullable Match extend(Match match, byte[] symbols) {
		int end = match.end() + symbols.length;
		return (end < this.length && Arrays.equals(this.bytes, match.end(), end, symbols, 0, symbols.length))
				? new Match(end, match.length() + symbols.length) : null;
	}

	/** The token that begins at an offset, or -1 if the offset is inside one. */
	int tokenAt(int offset) {
		int index = Arrays.binarySearch(this.starts, 0, this.count, offset);
		return (index >= 0) ? this.tokens[index] : -1;
	}

	/** The byte at an offset, and the rest of the word that follows it. */
	byte[] wordAt(int offset) {
		int end = offset + 1;
		while (end < Math.min(this.length, offset + LONGEST_WORD) && isWordByte(this.bytes[end])) {
			end++;
		}
		return Arrays.copyOfRange(this.bytes, offset, end);
	}

	/** How the text goes on at an offset, which says much about where a copy ends. */
	Sequel sequelAt(int offset) {
		byte first = this.bytes[offset];
		byte second = (offset + 1 < this.length) ? this.bytes[offset + 1] : (byte) ' ';
		if (isWordByte(first)) {
			return Sequel.SAME_WORD;
		}
		if (first != ' ') {
			return (first != '\n' && isWordByte(second)) ? Sequel.JOINED_WORD : Sequel.PUNCTUATION;
		}
		if (Character.isUpperCase(second)) {
			return Sequel.CAPITALISED_WORD;
		}
		return Character.isLowerCase(second) ? Sequel.LOWER_CASE_WORD : Sequel.OTHER;
	}

	private static boolean isWordByte(byte value) {
		return (value < 0) ? !Lexicon.isMarker(value) : Character.isLetterOrDigit(value);
	}

	/**
	 * Where the end of a reply stands in a source.
	 *
	 * @param end the offset of the byte that follows it
	 */
	record Match(int end, int length) {
	}

	enum Sequel {

		SAME_WORD,

		/** As after the {@code a} of {@code a@b} or {@code a-b}. */
		JOINED_WORD,

		PUNCTUATION, CAPITALISED_WORD, LOWER_CASE_WORD, OTHER

	}

}

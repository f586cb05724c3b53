package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

import dev.formwork.text.Vocabulary;

/**
 * Vocabularies small enough to replay whole at every step, and far nastier than real
 * ones: their tokens run across quotes, keys, numbers and brackets.
 */
public final class TestVocabularies {

	private static final String[] FRAGMENTS = { "\"", "\"", "\"", ",", ",", ":", "\":", ",\"", "{", "}", "[", "]",
			"{\"", " ", " ", "\n", "a", "a", "b", "c", "ab", "x", "A", "-", ".", "@", "0", "1", "2", "5", "10", "e",
			"e-", "E+1", "true", "false", "null", "nu", "\\", "\\\"", "\\n", "\\u", "00", "61", "\\u0061", "d83d",
			"\\ude00", "é", "雪", "😀", "\"a\":", "\"b\":1", "\":1,\"", "\",\"" };

	/** Merges fall anywhere, so that tokens hold parts of characters. */
	public static final TokenIndex BYTE_LEVEL = new TokenIndex(vocabulary(1, 2500, true));

	/**
	 * Whole characters, with a token for each byte to fall back on: some bytes have two.
	 */
	public static final TokenIndex BYTE_FALLBACK = new TokenIndex(vocabulary(2, 1500, false));

	/** Quick, for tests that are not about masks. */
	public static final TokenIndex SMALL = new TokenIndex(vocabulary(3, 40, true));

	private TestVocabularies() {
	}

	private static Vocabulary vocabulary(long seed, int merges, boolean splitsCharacters) {
		Random random = new Random(seed);
		List<byte[]> tokens = new ArrayList<>(List.of(new byte[0], new byte[0], new byte[0]));
		for (int b = 0; b < 256; b++) {
			tokens.add(new byte[] { (byte) b });
		}
		for (int i = 0; i < merges; i++) {
			ByteArrayOutputStream token = new ByteArrayOutputStream();
			boolean word = random.nextInt(4) == 0;
			for (int parts = 1 + random.nextInt(5); parts > 0; parts--) {
				String part = word ? Character.toString("abcxA019-_".charAt(random.nextInt(10)))
						: FRAGMENTS[random.nextInt(FRAGMENTS.length)];
				token.writeBytes(part.getBytes(StandardCharsets.UTF_8));
			}
			byte[] bytes = token.toByteArray();
			int from = (splitsCharacters && random.nextInt(6) == 0) ? random.nextInt(bytes.length) : 0;
			int to = (splitsCharacters && random.nextInt(4) == 0) ? from + 1 + random.nextInt(bytes.length - from)
					: bytes.length;
			tokens.add(Arrays.copyOfRange(bytes, from, to));
		}
		for (int run : new int[] { 7, 20, 39, 41 }) {
			tokens.add(" ".repeat(run).getBytes(StandardCharsets.UTF_8));
			tokens.add("0".repeat(run).getBytes(StandardCharsets.UTF_8));
			tokens.add("a".repeat(run).getBytes(StandardCharsets.UTF_8));
		}
		return new Vocabulary(tokens.toArray(new byte[0][]), new int[] { 1, 2 });
	}

}

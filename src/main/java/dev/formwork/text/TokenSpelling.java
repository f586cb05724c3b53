package dev.formwork.text;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * The two ways in which a vocabulary writes bytes as characters. Decoding a token alone
 * would not do instead: it loses leading spaces and parts of characters.
 */
enum TokenSpelling {

	/** GPT-2's: each byte is one printable character. */
	BYTE_LEVEL {
		@Override
		byte[] ofPiece(String piece) {
			byte[] bytes = new byte[piece.length()];
			for (int i = 0; i < bytes.length; i++) {
				char c = piece.charAt(i);
				if (c >= BYTE_OF_CHARACTER.length || BYTE_OF_CHARACTER[c] < 0) {
					return ofAddedToken(piece);
				}
				bytes[i] = (byte) BYTE_OF_CHARACTER[c];
			}
			return bytes;
		}

		@Override
		byte[] ofAddedToken(String spelling) {
			return spelling.getBytes(StandardCharsets.UTF_8);
		}
	},

	/** SentencePiece's: text with a sign for the space, and a token for each byte. */
	BYTE_FALLBACK {
		@Override
		byte[] ofPiece(String piece) {
			return BYTE_TOKEN.matcher(piece).matches() ? HexFormat.of().parseHex(piece, 3, 5)
					: piece.replace(SPACE_SIGN, ' ').getBytes(StandardCharsets.UTF_8);
		}

		@Override
		byte[] ofAddedToken(String spelling) {
			return ofPiece(spelling);
		}
	};

	static final char SPACE_SIGN = '▁';

	private static final Pattern BYTE_TOKEN = Pattern.compile("<0x\\p{XDigit}{2}>");

	private static final int[] BYTE_OF_CHARACTER = byteLevelTable();

	abstract byte[] ofPiece(String piece);

	abstract byte[] ofAddedToken(String spelling);

	/**
	 * Printable Latin-1 stands for itself; the other bytes follow in order from U+0100.
	 */
	private static int[] byteLevelTable() {
		int[] table = new int[512];
		Arrays.fill(table, -1);
		int substitute = 256;
		for (int value = 0; value < 256; value++) {
			boolean printable = (value > ' ' && value < 0x7F) || (value > 0xA0 && value != 0xAD);
			table[printable ? value : substitute++] = value;
		}
		return table;
	}

}

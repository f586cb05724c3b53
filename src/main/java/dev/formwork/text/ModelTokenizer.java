package dev.formwork.text;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

import dev.formwork.support.Internal;

/**
 * The tokenizer that a model's files describe; see {@link TokenizerFiles}.
 * <p>
 * It splits a text at its added tokens, and gives the pieces between them to Hugging
 * Face's native tokenizer. It does the splitting itself so that a control token counts
 * only where the chat template wrote it. For example, {@code <|im_end|>} from the
 * template becomes one control token, and the same characters in a user's message become
 * ordinary text tokens.
 */
public final class ModelTokenizer implements Tokenizer {

	private final Vocabulary vocabulary;

	private final AddedTokens addedTokens;

	private final Map<String, String> namedTokens;

	private final String startOfText;

	private final TokenSpelling spelling;

	private final PieceEncoder pieces;

	/** The token of each single byte, or -1. */
	private final int[] byteTokens = new int[256];

	ModelTokenizer(Vocabulary vocabulary, AddedTokens addedTokens, Map<String, String> namedTokens, String startOfText,
			TokenSpelling spelling, PieceEncoder pieces) {
		this.startOfText = startOfText;
		this.vocabulary = vocabulary;
		this.addedTokens = addedTokens;
		this.namedTokens = Map.copyOf(namedTokens);
		this.spelling = spelling;
		this.pieces = pieces;
		Arrays.fill(this.byteTokens, -1);
		for (int token = 0; token < vocabulary.size(); token++) {
			if (vocabulary.bytes(token).length == 1) {
				this.byteTokens[vocabulary.bytes(token)[0] & 0xFF] = token;
			}
		}
	}

	@Override
	public Vocabulary vocabulary() {
		return this.vocabulary;
	}

	/** The spellings of {@code bos_token}, {@code eos_token} and their like, by name. */
	public Map<String, String> namedTokens() {
		return this.namedTokens;
	}

	/**
	 * The spelling of the token that the model expects before any text, or the empty
	 * string.
	 */
	@Internal
	public String startOfText() {
		return this.startOfText;
	}

	@Override
	public OptionalInt addedToken(String spelling) {
		AddedTokens.AddedToken token = this.addedTokens.spelled(spelling);
		return (token != null) ? OptionalInt.of(token.id()) : OptionalInt.empty();
	}

	/**
	 * {@inheritDoc} A lone surrogate counts as U+FFFD.
	 * @throws IllegalArgumentException if the vocabulary lacks one of the text's bytes
	 */
	@Override
	public int[] encode(String text) {
		IntStream.Builder tokens = IntStream.builder();
		String clean = withoutLoneSurrogates(text);
		// SentencePiece writes a space as U+2581, so a literal U+2581 has to be encoded
		// as byte tokens.
		String sign = String.valueOf(TokenSpelling.SPACE_SIGN);
		String[] runs = (this.spelling == TokenSpelling.BYTE_FALLBACK) ? clean.splitWithDelimiters(sign, -1)
				: new String[] { clean };
		for (String run : runs) {
			if (run.equals(sign)) {
				encodeVerbatim(run, tokens);
			}
			else {
				split(run, new BitSet(), false, tokens, (piece, _) -> encodeVerbatim(piece, tokens));
			}
		}
		return tokens.build().toArray();
	}

	/**
	 * Tokenizes a rendered prompt as {@code transformers} does, except that a control
	 * token counts only where all of its spelling is markup.
	 * @param markup the offsets of the characters that the template itself wrote
	 * @param limit once there are more tokens than this, the rest may be left out
	 */
	public int[] encodePrompt(String prompt, BitSet markup, int limit) {
		IntStream.Builder tokens = IntStream.builder();
		int[] room = { limit };
		split(withoutLoneSurrogates(prompt), markup, true, tokens, (piece, offset) -> {
			int[] encoded = this.pieces.encode(piece,
					(offset == 0) ? PiecePosition.PROMPT_START : PiecePosition.AFTER_ADDED_TOKEN, room[0]);
			room[0] -= encoded.length;
			for (int token : encoded) {
				// Merges can build a control token that is also in the base vocabulary.
				String marker = this.addedTokens.marker(token);
				if (marker != null) {
					spellInBytes(marker, tokens);
				}
				else {
					tokens.accept(token);
				}
			}
		});
		return tokens.build().toArray();
	}

	/** Passes on each added token that counts, and each piece between with its offset. */
	private void split(String text, BitSet markup, boolean mayStrip, IntConsumer tokens,
			BiConsumer<String, Integer> pieces) {
		int pieceStart = 0;
		int offset = 0;
		while (offset < text.length()) {
			int start = offset;
			AddedTokens.AddedToken token = this.addedTokens.longestAt(text, start, (candidate) -> !candidate.marker()
					|| IntStream.range(start, start + candidate.spelling().length()).allMatch(markup::get));
			if (token == null) {
				offset++;
				continue;
			}
			int pieceEnd = start;
			while (mayStrip && token.stripsLeft() && pieceEnd > pieceStart && isSpace(text.charAt(pieceEnd - 1))) {
				pieceEnd--;
			}
			if (pieceEnd > pieceStart) {
				pieces.accept(text.substring(pieceStart, pieceEnd), pieceStart);
			}
			tokens.accept(token.id());
			offset += token.spelling().length();
			while (mayStrip && token.stripsRight() && offset < text.length() && isSpace(text.charAt(offset))) {
				offset++;
			}
			pieceStart = offset;
		}
		if (pieceStart < text.length()) {
			pieces.accept(text.substring(pieceStart), pieceStart);
		}
	}

	private void encodeVerbatim(String piece, IntConsumer tokens) {
		int[] encoded = this.pieces.encode(piece, PiecePosition.OUTPUT, Integer.MAX_VALUE);
		if (spells(encoded, piece.getBytes(StandardCharsets.UTF_8))) {
			Arrays.stream(encoded).forEach(tokens);
		}
		else {
			spellInBytes(piece, tokens);
		}
	}

	private boolean spells(int[] tokens, byte[] text) {
		int offset = 0;
		for (int token : tokens) {
			byte[] bytes = this.vocabulary.bytes(token);
			int end = offset + bytes.length;
			if (end > text.length || !Arrays.equals(bytes, 0, bytes.length, text, offset, end)) {
				return false;
			}
			offset = end;
		}
		return offset == text.length;
	}

	/**
	 * Frees the native tokenizer now, and not at some later garbage collection. No text
	 * can be encoded afterwards.
	 */
	@Internal
	public void close() {
		this.pieces.close();
	}

	private void spellInBytes(String text, IntConsumer tokens) {
		for (byte value : text.getBytes(StandardCharsets.UTF_8)) {
			int token = this.byteTokens[value & 0xFF];
			if (token < 0) {
				throw new IllegalArgumentException("The model has no token for the byte 0x%02X".formatted(value));
			}
			tokens.accept(token);
		}
	}

	/** Unicode's White_Space, which is what the native library strips. */
	private static boolean isSpace(char c) {
		return Character.isSpaceChar(c) || (c >= '\t' && c <= '\r') || c == 0x85;
	}

	private static String withoutLoneSurrogates(String text) {
		StringBuilder clean = new StringBuilder(text.length());
		text.codePoints()
			.forEach((point) -> clean
				.appendCodePoint((Character.getType(point) == Character.SURROGATE) ? 0xFFFD : point));
		return clean.toString();
	}

}

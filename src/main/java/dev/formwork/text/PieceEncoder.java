package dev.formwork.text;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tokenizes the text between added tokens. The native library needs about 200 bytes for
 * each character that it is given, so a long piece goes to it in chunks.
 */
final class PieceEncoder {

	private static final int MAX_CHUNK = 1 << 16;

	private final Map<PiecePosition, NativeTokenizer> byPlace = new EnumMap<>(PiecePosition.class);

	PieceEncoder(Pipeline pipeline, Function<Pipeline, NativeTokenizer> factory) {
		// Most tokenizers treat text alike in every place, and need one instance.
		Map<Pipeline, NativeTokenizer> instances = new HashMap<>();
		Stream.of(PiecePosition.values())
			.forEach((place) -> this.byPlace.put(place, instances.computeIfAbsent(pipeline.at(place), factory)));
	}

	/** The piece's tokens, or once there are more than the limit, the first of them. */
	int[] encode(String piece, PiecePosition place, int limit) {
		IntStream.Builder tokens = IntStream.builder();
		for (int start = 0, end, count = 0; start < piece.length() && count <= limit; start = end) {
			end = chunkEnd(piece, start);
			PiecePosition chunkPlace = (start == 0 || place == PiecePosition.OUTPUT) ? place : PiecePosition.MID_PIECE;
			for (long token : Objects.requireNonNull(this.byPlace.get(chunkPlace))
				.encode(piece.substring(start, end))) {
				tokens.add((int) token);
				count++;
			}
		}
		return tokens.build().toArray();
	}

	void close() {
		this.byPlace.values().forEach(NativeTokenizer::close);
	}

	/**
	 * Cuts between a letter and a space where it can. No token spans such a place, so the
	 * result is the same. If the second half of the chunk has none, the cut may split one
	 * token into two.
	 */
	private static int chunkEnd(String piece, int start) {
		if (piece.length() - start <= MAX_CHUNK) {
			return piece.length();
		}
		int limit = start + MAX_CHUNK;
		for (int end = limit; end > start + MAX_CHUNK / 2; end--) {
			if (piece.charAt(end) == ' ' && Character.isLetter(piece.charAt(end - 1))) {
				return end;
			}
		}
		return Character.isLowSurrogate(piece.charAt(limit)) ? limit - 1 : limit;
	}

}

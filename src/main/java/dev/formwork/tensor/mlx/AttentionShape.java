package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.util.stream.Stream;

/**
 * The parameters that {@code mlx_fast_scaled_dot_product_attention} has after its scale.
 * A packaged mlx-c may be patched to a newer MLX, so its version does not tell which it
 * has. {@link #probe} finds out with trial calls.
 * <p>
 * Each of these parameters takes a register or stack slot of its own, so every shape is
 * called with six 64-bit words. A function with fewer parameters ignores the rest.
 */
enum AttentionShape {

	/** {@code mode, mask, sinks, stream}: mlx-c 0.6.0. */
	PLAIN,

	/** {@code mode, mask, sinks, force_fused, stream}: for MLX 0.32.2. */
	FORCE_FUSED,

	/** {@code window_size, mode, mask, sinks, force_fused, stream}: as in MLX 0.32.5. */
	WINDOW_SIZE;

	private static final long NO_WINDOW = -1;

	long[] words(long mode, long mask, long sinks, long stream) {
		return switch (this) {
			case PLAIN -> new long[] { mode, mask, sinks, stream, 0, 0 };
			case FORCE_FUSED -> new long[] { mode, mask, sinks, 0, stream, 0 };
			case WINDOW_SIZE -> new long[] { NO_WINDOW, mode, mask, sinks, 0, stream };
		};
	}

	/**
	 * Tries the longest shape first. A shorter function then finds a zero where its
	 * stream should be and reports that, whereas a longer one would take a stream for an
	 * array, and crash.
	 */
	static AttentionShape probe(MlxLibrary library, long stream) {
		try (Graph graph = new Graph(library, stream, new Signatures(PLAIN, GatherShape.PLAIN));
				Arena arena = Arena.ofConfined()) {
			MlxArray x = graph.floats(new float[] { 1 }, 1, 1, 1, 1);
			long mode = arena.allocateFrom("").address();
			// Every shape must be able to read the first two words without crashing: a
			// string's address is a valid number, and an array's handle is a readable
			// string, though not a valid mode.
			if (hasStream(graph, x, new long[] { mode, x.handle(), 0, 0, 0, stream })) {
				return WINDOW_SIZE;
			}
			return hasStream(graph, x, FORCE_FUSED.words(mode, 0, 0, stream)) ? FORCE_FUSED : PLAIN;
		}
	}

	/**
	 * Whether the function found a stream in these words. mlx-c checks the stream first,
	 * so an error about the mode or the window means that it did.
	 */
	private static boolean hasStream(Graph graph, MlxArray x, long[] words) {
		try {
			graph.attention(x, x, x, 1, words);
			return true;
		}
		catch (MlxException ex) {
			String message = String.valueOf(ex.getMessage());
			if (Stream.of("mlx_stream", "mask_mode", "window").noneMatch(message::contains)) {
				throw ex;
			}
			return !message.contains("mlx_stream");
		}
	}

}

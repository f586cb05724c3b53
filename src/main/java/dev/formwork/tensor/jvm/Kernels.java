package dev.formwork.tensor.jvm;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import dev.formwork.tensor.jvm.Kernel.Operands;
import dev.formwork.tensor.jvm.Kernel.Shape;

/**
 * The kernels of one encoding, one for each count of tokens, and the tiling over them.
 */
final class Kernels {

	static final int MAX_TOKENS = 5;

	/** From so many tokens on, it pays to decode a band's codes once for all of them. */
	static final int UNPACKED_TOKENS = 6 * MAX_TOKENS;

	private static final Map<Encoding, Kernels> BY_ENCODING = new ConcurrentHashMap<>();

	private final Kernel[] byTokens = new Kernel[MAX_TOKENS + 1];

	/**
	 * Only for the sizes of tile that {@link #UNPACKED_TOKENS} or more are split into.
	 */
	private final Kernel[] unpackedByTokens = new Kernel[MAX_TOKENS + 1];

	private final int[] panelsByTokens = new int[MAX_TOKENS + 1];

	private final int panelsAtOnce;

	/**
	 * @param registers how many vectors the processor's registers hold
	 */
	Kernels(Encoding encoding, int registers) {
		this.panelsAtOnce = Math.max(2, encoding.panelsPerStream());
		for (int tokens = 1; tokens <= MAX_TOKENS; tokens++) {
			int panels = panelsFor(encoding, tokens, registers);
			this.panelsByTokens[tokens] = panels;
			this.byTokens[tokens] = define(new Shape(encoding, tokens, panels, false));
			if (encoding.isAffine() && tokens >= MAX_TOKENS - 1) {
				this.unpackedByTokens[tokens] = define(new Shape(encoding, tokens, panels, true));
			}
		}
	}

	/**
	 * A second panel hides the latency of few tokens' sums, and halves the broadcasts for
	 * each product. It takes four accumulators and an input for each token, four weights
	 * and two masks: 16 registers for two tokens, and 31 for five.
	 */
	private static int panelsFor(Encoding encoding, int tokens, int registers) {
		// The JIT inlines only so much code, and decoding 4-bit floats takes more of it
		// the less of their table a vector holds.
		if (encoding.codes() == Encoding.Codes.FLOAT_4 && (Simd.LANES < 16 || tokens > 1)) {
			return 1;
		}
		return (5 * tokens + 6 <= registers) ? 2 : 1;
	}

	private static Kernel define(Shape shape) {
		return Templates.define(KernelTemplate.class, Kernel.class, shape);
	}

	static Kernels of(Encoding encoding) {
		return BY_ENCODING.computeIfAbsent(encoding, (_) -> new Kernels(encoding, Simd.REGISTERS));
	}

	/** Scratch space for one thread, which shares no cache line with another's. */
	static float[] newTile() {
		return new float[2 * MAX_TOKENS * Simd.PANEL_ROWS + 32];
	}

	/** How many panels {@link #multiply} covers: two, or four of 4-bit codes. */
	int panelsAtOnce() {
		return this.panelsAtOnce;
	}

	/**
	 * Adds the products of any number of tokens and {@link #panelsAtOnce()} panels to the
	 * output. The other arguments are those of {@link Kernel#multiply}.
	 */
	void multiply(Operands operands, long weights, int panel, int columns, int tokens, int xAt, int outAt,
			float[] tile) {
		multiply(this.byTokens, operands, weights, panel, columns, tokens, xAt, outAt, tile);
	}

	/**
	 * The same for an affine matrix and at least {@link #UNPACKED_TOKENS} tokens.
	 * @param scratch the address of room for {@link #panelsAtOnce()} streams
	 */
	void multiplyUnpacked(Operands operands, long weights, int panel, int columns, int tokens, int xAt, int outAt,
			float[] tile, long scratch) {
		long stream = weights + panel / this.panelsAtOnce * operands.streamBytes();
		for (int offset = 0; offset < this.panelsAtOnce; offset++) {
			this.byTokens[1].unpack(stream, offset, columns, scratch + offset * operands.streamBytes());
		}
		multiply(this.unpackedByTokens, operands, scratch, panel, columns, tokens, xAt, outAt, tile);
	}

	private void multiply(Kernel[] kernels, Operands operands, long weights, int panel, int columns, int tokens,
			int xAt, int outAt, float[] tile) {
		for (int token = 0; token < tokens;) {
			int count = evenShare(tokens - token, MAX_TOKENS);
			Kernel kernel = kernels[count];
			for (int offset = 0; offset < this.panelsAtOnce; offset += this.panelsByTokens[count]) {
				kernel.multiply(operands, weights, panel + offset, columns, xAt + token * operands.xStride(),
						outAt + token * operands.outStride() + offset * Simd.PANEL_ROWS, tile);
			}
			token += count;
		}
	}

	/**
	 * Splits tokens into tiles of even size, since a small tile underuses the FMA units:
	 * eight tokens are 4 + 4 and not 5 + 3.
	 */
	static int evenShare(int tokensLeft, int most) {
		return (tokensLeft <= most) ? tokensLeft : Math.ceilDiv(tokensLeft, Math.ceilDiv(tokensLeft, most));
	}

}

package dev.formwork.tensor.jvm;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

import dev.formwork.tensor.jvm.Kernel.Operands;
import dev.formwork.tensor.jvm.Kernel.Shape;

/**
 * The kernels of one encoding, one for each count of tokens, and the tiling over them.
 */
final class Kernels {

	/** The slots of {@link KernelTemplate}. */
	static final int MAX_TOKENS = 5;

	private static final Map<Encoding, Kernels> BY_ENCODING = new ConcurrentHashMap<>();

	private final Kernel[] byTokens = new Kernel[MAX_TOKENS + 1];

	private final int[] panelsByTokens = new int[MAX_TOKENS + 1];

	private final int panelsAtOnce;

	private Kernels(Encoding encoding) {
		this.panelsAtOnce = Math.max(2, encoding.panelsPerStream());
		// The JIT inlines only so much code, and decoding 4-bit floats takes more of it
		// the less of their table a vector holds.
		int float4Panels = (Simd.LANES == 16) ? 2 : 1;
		int widest = (encoding.codes() == Encoding.Codes.FLOAT_4) ? float4Panels : this.panelsAtOnce;
		for (int tokens = 1; tokens <= MAX_TOKENS; tokens++) {
			// More panels hide the latency of few tokens' sums, if the registers allow.
			boolean wide = tokens == 1 || (tokens == 2 && !encoding.isQuantized());
			this.panelsByTokens[tokens] = wide ? widest : 1;
			this.byTokens[tokens] = define(new Shape(encoding, tokens, this.panelsByTokens[tokens]));
		}
	}

	static Kernels of(Encoding encoding) {
		return BY_ENCODING.computeIfAbsent(encoding, Kernels::new);
	}

	/** Scratch space for one thread, which shares no cache line with another's. */
	static float[] newTile() {
		return new float[MAX_TOKENS * Simd.PANEL_ROWS + 32];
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
		for (int token = 0; token < tokens;) {
			int count = nextTile(tokens - token);
			Kernel kernel = this.byTokens[count];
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
	private static int nextTile(int tokensLeft) {
		return (tokensLeft <= MAX_TOKENS) ? tokensLeft : Math.ceilDiv(tokensLeft, Math.ceilDiv(tokensLeft, MAX_TOKENS));
	}

	private static Kernel define(Shape shape) {
		try (InputStream template = KernelTemplate.class.getResourceAsStream("KernelTemplate.class")) {
			return MethodHandles.lookup()
				.defineHiddenClassWithClassData(Objects.requireNonNull(template).readAllBytes(), shape, true)
				.lookupClass()
				.asSubclass(Kernel.class)
				.getDeclaredConstructor()
				.newInstance();
		}
		catch (IOException | ReflectiveOperationException ex) {
			throw new IllegalStateException("Cannot define the kernel for " + shape, ex);
		}
	}

}

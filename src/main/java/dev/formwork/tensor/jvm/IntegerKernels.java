package dev.formwork.tensor.jvm;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import dev.formwork.tensor.jvm.IntegerKernel.Shape;

import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

/**
 * The integer kernels of one encoding, and the tiling over them. Unpacking the codes once
 * for many tokens is no faster here.
 */
final class IntegerKernels {

	/** A fifth token's accumulators and input would not fit AVX2's registers. */
	static final int MAX_TOKENS = 4;

	/** So many tokens' outputs for a band stay in the first-level cache. */
	private static final int TOKENS_AT_ONCE = 12 * MAX_TOKENS;

	private static final int SUMS_BYTES = 4 * MAX_TOKENS * Simd.VECTOR_BYTES;

	/** A thread's scratch space holds the sums, and then the outputs. */
	static final int SCRATCH_BYTES = SUMS_BYTES + TOKENS_AT_ONCE * Simd.padded(1) * Float.BYTES;

	private static final Map<Encoding, IntegerKernels> BY_ENCODING = new ConcurrentHashMap<>();

	private final IntegerKernel[] byTokens = new IntegerKernel[MAX_TOKENS + 1];

	private final Encoding encoding;

	private IntegerKernels(Encoding encoding) {
		this.encoding = encoding;
		for (int tokens = 1; tokens <= MAX_TOKENS; tokens++) {
			this.byTokens[tokens] = Templates.define(IntegerKernelTemplate.class, IntegerKernel.class,
					new Shape(encoding, tokens));
		}
	}

	static IntegerKernels of(Encoding encoding) {
		return BY_ENCODING.computeIfAbsent(encoding, IntegerKernels::new);
	}

	/**
	 * Runs every kernel once, for the JIT.
	 * @param zeros the address of {@link #SCRATCH_BYTES} of them
	 */
	void exercise(long zeros, long scratch) {
		int columns = IntegerInput.MAX_BLOCK_COLUMNS;
		for (int tokens = 1; tokens <= MAX_TOKENS; tokens++) {
			this.byTokens[tokens].multiply(zeros, columns, zeros, 2, zeros, scratch + SUMS_BYTES, scratch);
		}
	}

	/**
	 * Writes some tokens' outputs for one band, which is one stream of the matrix.
	 * @param scratch the address of the calling thread's {@link #SCRATCH_BYTES}
	 */
	void multiply(IntegerInput input, PanelMatrix matrix, int band, int firstToken, int tokens, JvmTensor out,
			long scratch) {
		int bandRows = this.encoding.panelsPerStream() * Simd.PANEL_ROWS;
		long tokenBytes = (long) bandRows * Float.BYTES;
		long outputs = scratch + SUMS_BYTES;
		for (int done = 0; done < tokens;) {
			int count = Kernels.evenShare(tokens - done, TOKENS_AT_ONCE);
			ALL.asSlice(outputs, count * tokenBytes).fill((byte) 0);
			addBlocks(input, matrix, band, out.rows(), firstToken + done, count, scratch);
			for (int i = 0; i < count; i++) {
				MemorySegment.copy(ALL, JAVA_FLOAT_UNALIGNED, outputs + i * tokenBytes, out.data(),
						out.start(firstToken + done + i) + band * bandRows, bandRows);
			}
			done += count;
		}
	}

	/** Each block of codes meets all the tokens while it is in the first-level cache. */
	private void addBlocks(IntegerInput input, PanelMatrix matrix, int band, int allTokens, int firstToken, int tokens,
			long scratch) {
		int panels = this.encoding.panelsPerStream();
		int columns = input.blockColumns();
		long tokenBytes = (long) panels * Simd.PANEL_ROWS * Float.BYTES;
		long codes = matrix.address() + band * matrix.streamBytes();
		long scales = matrix.scales() + band * matrix.scaleBytesPerStream();
		int groupShift = Integer.numberOfTrailingZeros(matrix.groupSize());
		long groupBytes = matrix.scaleBytesPerGroup();
		int blocks = matrix.columns() / columns;
		// Tiles of even size: 14 tokens are 4 + 4 + 3 + 3.
		int tiles = Math.ceilDiv(tokens, MAX_TOKENS);
		int size = Math.ceilDiv(tokens, tiles);
		int fullTiles = tokens - tiles * (size - 1);
		long firstInput = input.address(allTokens, 0, firstToken);
		for (int block = 0; block < blocks; block++) {
			long blockCodes = codes + (long) block * columns * Simd.VECTOR_BYTES;
			long blockScales = scales + ((block * columns) >> groupShift) * groupBytes;
			long blockInput = firstInput + (long) block * allTokens * IntegerInput.TOKEN_BYTES;
			this.byTokens[size].multiply(blockCodes, columns, blockScales, fullTiles, blockInput, scratch + SUMS_BYTES,
					scratch);
			if (fullTiles < tiles) {
				this.byTokens[size - 1].multiply(blockCodes, columns, blockScales, tiles - fullTiles,
						blockInput + (long) fullTiles * size * IntegerInput.TOKEN_BYTES,
						scratch + SUMS_BYTES + tokenBytes * fullTiles * size, scratch);
			}
		}
	}

}

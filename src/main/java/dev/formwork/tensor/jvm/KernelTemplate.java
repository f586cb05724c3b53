package dev.formwork.tensor.jvm;

import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

import dev.formwork.tensor.Weights;
import dev.formwork.tensor.jvm.Encoding.Reals;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.INTS;
import static dev.formwork.tensor.jvm.Simd.LANES;
import static dev.formwork.tensor.jvm.Simd.PANEL_ROWS;
import static dev.formwork.tensor.jvm.Words.bounded;

/**
 * The inner loop of every matrix product in floats.
 * <p>
 * The JIT keeps vectors in registers only if they are local variables, so the loop is
 * unrolled by hand for up to five tokens and two panels (see {@link PanelMatrix}). Each
 * token and panel take a pair of accumulators. {@link Kernels} chooses the shapes that
 * fit the processor's registers.
 * <p>
 * A lane sums its row's products in the order of the columns, whatever the shape. So a
 * token's results are the same to the last bit, alone or in any batch.
 *
 * @see Templates
 */
final class KernelTemplate implements Kernel {

	private static final Shape SHAPE = Templates.shape(MethodHandles.lookup(), Shape.class);

	private static final int TOKENS = SHAPE.tokens();

	private static final int PANELS = SHAPE.panels();

	private static final Reals REALS = SHAPE.encoding().reals();

	private static final int BITS = SHAPE.encoding().codeBits();

	private static final boolean QUANTIZED = SHAPE.encoding().isQuantized();

	private static final boolean AFFINE = SHAPE.encoding().isAffine();

	/** Whether the loop reads codes, and not real numbers. */
	private static final boolean PACKED = QUANTIZED && !SHAPE.unpacked();

	/** What the loop reads otherwise. */
	private static final Reals WEIGHTS = SHAPE.unpacked() ? Reals.BF16 : REALS;

	private static final int PANELS_PER_STREAM = SHAPE.encoding().panelsPerStream();

	private static final long COLUMN_BYTES = SHAPE.encoding().columnBytes();

	private static final long REALS_BYTES = SHAPE.encoding().realsBytes();

	private static final long GROUP_BYTES = SHAPE.encoding().groupBytes();

	/**
	 * For each panel of a stream: a mask of affine codes, or the shift of 4-bit floats.
	 */
	private static final int[] CODE_MASKS = codeMasks();

	/** The bits of the value of each 4-bit float. */
	private static final int[] FLOAT_4_VALUES = IntStream.range(0, 16)
		.map((code) -> Float.floatToRawIntBits(Weights.Mxfp4.decode(code)))
		.toArray();

	/** Twice the eight magnitudes of a 4-bit float, in a hexadecimal digit each. */
	private static final int FLOAT_4_DOUBLED = 0xC8643210;

	/**
	 * A loop step of 1 that the JIT cannot treat as a constant. It would otherwise unroll
	 * a short loop, load all inputs first and spill the accumulators, which halves the
	 * speed.
	 */
	private static final int[] OPAQUE_ONE = { 1 };

	@Override
	public void multiply(Operands operands, long weights, int panel, int columns, int xAt, int outAt, float[] tile) {
		int index = SHAPE.unpacked() ? panel % PANELS_PER_STREAM : panel / PANELS_PER_STREAM;
		long stream = weights + index * operands.streamBytes();
		if (!QUANTIZED) {
			sum(operands, stream, panel, columns, xAt, tile);
			addSums(operands, outAt, tile);
			return;
		}
		int groupSize = operands.groupSize();
		int groups = columns / groupSize;
		for (int group = 0; group < groups; group++) {
			int first = group * groupSize;
			sum(operands, stream + first * COLUMN_BYTES, panel, groupSize, xAt + first, tile);
			addScaledSums(operands, panel, group, groups, xAt + first, outAt, tile);
		}
	}

	/**
	 * This is small enough to be inlined into its caller while it is still cold. The JIT
	 * would then leave calls to this class's helpers in place, and box their vectors, so
	 * it calls only the Vector API.
	 */
	@Override
	public void unpack(long stream, int panel, int columns, long target) {
		long from = bounded(stream);
		long to = bounded(target);
		IntVector mask = IntVector.fromArray(INTS, CODE_MASKS, panel * LANES);
		for (int k = 0; k < columns; k += OPAQUE_ONE[0]) {
			long offset = (k & Integer.MAX_VALUE) * COLUMN_BYTES;
			IntVector words = IntVector.fromMemorySegment(INTS, ALL, from + offset, ByteOrder.LITTLE_ENDIAN);
			IntVector low = words.and(mask).convert(VectorOperators.I2F, 0).reinterpretAsInts();
			IntVector high = words.lanewise(VectorOperators.LSHR, 16)
				.and(mask)
				.convert(VectorOperators.I2F, 0)
				.reinterpretAsInts();
			high.or(low.lanewise(VectorOperators.LSHR, 16))
				.intoMemorySegment(ALL, to + offset, ByteOrder.LITTLE_ENDIAN);
		}
	}

	/**
	 * Leaves the sums in the tile, by panel and then by token. The loop calls this
	 * class's helpers first, because the JIT stops inlining them once a method has grown
	 * large.
	 */
	private static void sum(Operands operands, long stream, int panel, int columns, int xAt, float[] tile) {
		float[] x = operands.x();
		int xStride = operands.xStride();
		long firstStream = bounded(stream);
		long nextStream = bounded(stream + operands.streamBytes());
		IntVector mask = codeMask(panel);
		IntVector nextMask = (PACKED && PANELS > 1) ? codeMask(panel + 1) : mask;
		FloatVector zero = FloatVector.zero(FLOATS);
		FloatVector low0 = zero;
		FloatVector high0 = zero;
		FloatVector nextLow0 = zero;
		FloatVector nextHigh0 = zero;
		FloatVector low1 = zero;
		FloatVector high1 = zero;
		FloatVector nextLow1 = zero;
		FloatVector nextHigh1 = zero;
		FloatVector low2 = zero;
		FloatVector high2 = zero;
		FloatVector nextLow2 = zero;
		FloatVector nextHigh2 = zero;
		FloatVector low3 = zero;
		FloatVector high3 = zero;
		FloatVector nextLow3 = zero;
		FloatVector nextHigh3 = zero;
		FloatVector low4 = zero;
		FloatVector high4 = zero;
		FloatVector nextLow4 = zero;
		FloatVector nextHigh4 = zero;
		int step = (TOKENS < 4) ? OPAQUE_ONE[0] : 1;
		for (int k = 0; k < columns; k += step) {
			long offset = (k & Integer.MAX_VALUE) * COLUMN_BYTES;
			IntVector words = Words.at(firstStream + offset);
			FloatVector low = low(words, mask);
			FloatVector high = high(words, firstStream + offset, mask);
			FloatVector nextLow = low;
			FloatVector nextHigh = high;
			if (PANELS > 1) {
				IntVector nextWords = PACKED ? words : Words.at(nextStream + offset);
				nextLow = low(nextWords, nextMask);
				nextHigh = high(nextWords, nextStream + offset, nextMask);
			}
			FloatVector input = FloatVector.broadcast(FLOATS, x[xAt + k]);
			low0 = low.fma(input, low0);
			high0 = high.fma(input, high0);
			if (PANELS > 1) {
				nextLow0 = nextLow.fma(input, nextLow0);
				nextHigh0 = nextHigh.fma(input, nextHigh0);
			}
			if (TOKENS > 1) {
				input = FloatVector.broadcast(FLOATS, x[xAt + xStride + k]);
				low1 = low.fma(input, low1);
				high1 = high.fma(input, high1);
				if (PANELS > 1) {
					nextLow1 = nextLow.fma(input, nextLow1);
					nextHigh1 = nextHigh.fma(input, nextHigh1);
				}
			}
			if (TOKENS > 2) {
				input = FloatVector.broadcast(FLOATS, x[xAt + 2 * xStride + k]);
				low2 = low.fma(input, low2);
				high2 = high.fma(input, high2);
				if (PANELS > 1) {
					nextLow2 = nextLow.fma(input, nextLow2);
					nextHigh2 = nextHigh.fma(input, nextHigh2);
				}
			}
			if (TOKENS > 3) {
				input = FloatVector.broadcast(FLOATS, x[xAt + 3 * xStride + k]);
				low3 = low.fma(input, low3);
				high3 = high.fma(input, high3);
				if (PANELS > 1) {
					nextLow3 = nextLow.fma(input, nextLow3);
					nextHigh3 = nextHigh.fma(input, nextHigh3);
				}
			}
			if (TOKENS > 4) {
				input = FloatVector.broadcast(FLOATS, x[xAt + 4 * xStride + k]);
				low4 = low.fma(input, low4);
				high4 = high.fma(input, high4);
				if (PANELS > 1) {
					nextLow4 = nextLow.fma(input, nextLow4);
					nextHigh4 = nextHigh.fma(input, nextHigh4);
				}
			}
		}
		low0.intoArray(tile, 0);
		high0.intoArray(tile, LANES);
		if (PANELS > 1) {
			nextLow0.intoArray(tile, TOKENS * PANEL_ROWS);
			nextHigh0.intoArray(tile, TOKENS * PANEL_ROWS + LANES);
		}
		if (TOKENS > 1) {
			low1.intoArray(tile, PANEL_ROWS);
			high1.intoArray(tile, PANEL_ROWS + LANES);
			if (PANELS > 1) {
				nextLow1.intoArray(tile, (TOKENS + 1) * PANEL_ROWS);
				nextHigh1.intoArray(tile, (TOKENS + 1) * PANEL_ROWS + LANES);
			}
		}
		if (TOKENS > 2) {
			low2.intoArray(tile, 2 * PANEL_ROWS);
			high2.intoArray(tile, 2 * PANEL_ROWS + LANES);
			if (PANELS > 1) {
				nextLow2.intoArray(tile, (TOKENS + 2) * PANEL_ROWS);
				nextHigh2.intoArray(tile, (TOKENS + 2) * PANEL_ROWS + LANES);
			}
		}
		if (TOKENS > 3) {
			low3.intoArray(tile, 3 * PANEL_ROWS);
			high3.intoArray(tile, 3 * PANEL_ROWS + LANES);
			if (PANELS > 1) {
				nextLow3.intoArray(tile, (TOKENS + 3) * PANEL_ROWS);
				nextHigh3.intoArray(tile, (TOKENS + 3) * PANEL_ROWS + LANES);
			}
		}
		if (TOKENS > 4) {
			low4.intoArray(tile, 4 * PANEL_ROWS);
			high4.intoArray(tile, 4 * PANEL_ROWS + LANES);
			if (PANELS > 1) {
				nextLow4.intoArray(tile, (TOKENS + 4) * PANEL_ROWS);
				nextHigh4.intoArray(tile, (TOKENS + 4) * PANEL_ROWS + LANES);
			}
		}
	}

	private static void addSums(Operands operands, int outAt, float[] tile) {
		float[] out = operands.out();
		for (int slot = 0; slot < TOKENS * PANELS; slot++) {
			int at = outAt + slot % TOKENS * operands.outStride() + slot / TOKENS * PANEL_ROWS;
			FloatVector.fromArray(FLOATS, tile, slot * PANEL_ROWS)
				.add(FloatVector.fromArray(FLOATS, out, at))
				.intoArray(out, at);
			FloatVector.fromArray(FLOATS, tile, slot * PANEL_ROWS + LANES)
				.add(FloatVector.fromArray(FLOATS, out, at + LANES))
				.intoArray(out, at + LANES);
		}
	}

	/** Adds {@code scale * sum(code * x) + bias * sum(x)} for one group. */
	private static void addScaledSums(Operands operands, int firstPanel, int group, int groups, int xAt, int outAt,
			float[] tile) {
		float[] out = operands.out();
		int groupShift = Integer.numberOfTrailingZeros(operands.groupSize());
		for (int offset = 0; offset < PANELS; offset++) {
			int panel = firstPanel + offset;
			long scalesAt = bounded(operands.scales() + ((long) (panel & -PANELS_PER_STREAM) * groups
					+ (long) group * PANELS_PER_STREAM + (panel & (PANELS_PER_STREAM - 1))) * GROUP_BYTES);
			// The code was masked but not shifted down, so the scale is divided to match.
			float unshift = AFFINE ? Float.intBitsToFloat((Float.MAX_EXPONENT - codeShift(panel)) << 23) : 1;
			IntVector scales = Words.at(scalesAt);
			IntVector biases = AFFINE ? Words.at(scalesAt + REALS_BYTES) : IntVector.zero(INTS);
			FloatVector lowScale = Words.low(REALS, scales).mul(unshift);
			FloatVector highScale = Words.high(REALS, scales, scalesAt).mul(unshift);
			FloatVector lowBias = Words.low(REALS, biases);
			FloatVector highBias = Words.high(REALS, biases, scalesAt + REALS_BYTES);
			for (int token = 0; token < TOKENS; token++) {
				int from = (offset * TOKENS + token) * PANEL_ROWS;
				int to = outAt + token * operands.outStride() + offset * PANEL_ROWS;
				FloatVector inputSum = FloatVector.broadcast(FLOATS,
						AFFINE ? operands.groupSums()[(xAt + token * operands.xStride()) >> groupShift] : 0);
				FloatVector.fromArray(FLOATS, tile, from)
					.fma(lowScale, lowBias.fma(inputSum, FloatVector.fromArray(FLOATS, out, to)))
					.intoArray(out, to);
				FloatVector.fromArray(FLOATS, tile, from + LANES)
					.fma(highScale, highBias.fma(inputSum, FloatVector.fromArray(FLOATS, out, to + LANES)))
					.intoArray(out, to + LANES);
			}
		}
	}

	private static int codeShift(int panel) {
		return (panel & (PANELS_PER_STREAM - 1)) * BITS;
	}

	/** Loaded, because the compiler would repeat a broadcast inside the loop. */
	private static IntVector codeMask(int panel) {
		return IntVector.fromArray(INTS, CODE_MASKS, (panel & (PANELS_PER_STREAM - 1)) * LANES);
	}

	/** One column of the first half of a panel's rows. */
	private static FloatVector low(IntVector words, IntVector mask) {
		if (!PACKED) {
			return Words.low(WEIGHTS, words);
		}
		return AFFINE ? Words.toFloats(words.and(mask)) : fromFloat4(words.lanewise(VectorOperators.LSHR, mask));
	}

	private static FloatVector high(IntVector words, long address, IntVector mask) {
		return PACKED ? low(words.lanewise(VectorOperators.LSHR, 16), mask) : Words.high(WEIGHTS, words, address);
	}

	/** Decodes the lowest four bits of each lane. */
	private static FloatVector fromFloat4(IntVector codes) {
		if (LANES == 16) {
			// One vector holds the whole table, and the selection ignores higher bits.
			return codes.selectFrom(IntVector.fromArray(INTS, FLOAT_4_VALUES, 0)).reinterpretAsFloats();
		}
		return float4Magnitudes(codes).or(codes.lanewise(VectorOperators.LSHL, 28).and(Integer.MIN_VALUE))
			.reinterpretAsFloats();
	}

	/** The bits of the floats that the lowest three bits of each lane stand for. */
	private static IntVector float4Magnitudes(IntVector codes) {
		if (LANES == 8) {
			return codes.selectFrom(IntVector.fromArray(INTS, FLOAT_4_VALUES, 0));
		}
		// A shift counts only five bits, which leaves the code's sign out.
		IntVector doubled = IntVector.broadcast(INTS, FLOAT_4_DOUBLED)
			.lanewise(VectorOperators.LSHR, codes.lanewise(VectorOperators.LSHL, 2))
			.and(15);
		return Words.toFloats(doubled).mul(0.5f).reinterpretAsInts();
	}

	private static int[] codeMasks() {
		int[] masks = new int[PANELS_PER_STREAM * LANES];
		for (int i = 0; i < masks.length; i++) {
			masks[i] = AFFINE ? ((1 << BITS) - 1) << codeShift(i / LANES) : codeShift(i / LANES);
		}
		return masks;
	}

}

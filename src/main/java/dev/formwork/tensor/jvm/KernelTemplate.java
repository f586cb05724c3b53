package dev.formwork.tensor.jvm;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.stream.IntStream;

import dev.formwork.tensor.Weights;
import dev.formwork.tensor.jvm.Encoding.Reals;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.INTS;
import static dev.formwork.tensor.jvm.Simd.LANES;
import static dev.formwork.tensor.jvm.Simd.PANEL_ROWS;
import static dev.formwork.tensor.jvm.Simd.VECTOR_BYTES;

/**
 * The inner loop of every matrix product on this backend.
 * <p>
 * The JIT keeps vectors in registers only if they are local variables, so the loop is
 * unrolled by hand into five slots. A slot is a pair of accumulator vectors for one token
 * and one panel (see {@link PanelMatrix}). Five tokens by one panel fill all the slots,
 * and one token by two panels fills two. With the weights and the broadcast inputs, five
 * is the most that AVX2's sixteen registers hold without spilling.
 * <p>
 * {@link Kernels} defines a hidden copy of this class for every {@link Shape}. The shape
 * is then a constant to the JIT, which removes the unused slots and the decoding of other
 * formats.
 * <p>
 * A lane sums its row's products in the order of the columns, whatever the shape. So a
 * token's results are the same to the last bit, alone or in any batch.
 */
final class KernelTemplate implements Kernel {

	private static final Shape SHAPE = shape();

	private static final int TOKENS = SHAPE.tokens();

	private static final int PANELS = SHAPE.panels();

	private static final int SLOTS = TOKENS * PANELS;

	private static final Reals REALS = SHAPE.encoding().reals();

	private static final int BITS = SHAPE.encoding().codeBits();

	private static final boolean QUANTIZED = SHAPE.encoding().isQuantized();

	private static final boolean AFFINE = SHAPE.encoding().isAffine();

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

	/** The bits of a half float once they are shifted to their places in a float. */
	private static final int F16_FIELDS = 0x8FFFE000;

	/** The difference between the two types' exponent biases. */
	private static final float F16_RESCALE = 0x1p112f;

	/**
	 * A loop step of 1 that the JIT cannot treat as a constant. It would otherwise unroll
	 * a short loop, load all inputs first and spill the accumulators, which halves the
	 * speed.
	 */
	private static final int[] OPAQUE_ONE = { 1 };

	@Override
	public void multiply(Operands operands, long weights, int panel, int columns, int xAt, int outAt, float[] tile) {
		long stream = weights + panel / PANELS_PER_STREAM * operands.streamBytes();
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

	/** Leaves each slot's sums in the tile. */
	private static void sum(Operands operands, long stream, int panel, int columns, int xAt, float[] tile) {
		float[] x = operands.x();
		int xStride = operands.xStride();
		long firstStream = bounded(stream);
		long secondStream = bounded(stream + operands.streamBytes());
		IntVector mask0 = codeMask(panel);
		IntVector mask1 = (QUANTIZED && PANELS > 1) ? codeMask(panel + 1) : mask0;
		IntVector mask2 = (PANELS > 2) ? codeMask(panel + 2) : mask1;
		IntVector mask3 = (PANELS > 2) ? codeMask(panel + 3) : mask1;
		FloatVector zero = FloatVector.zero(FLOATS);
		FloatVector low0 = zero;
		FloatVector high0 = zero;
		FloatVector low1 = zero;
		FloatVector high1 = zero;
		FloatVector low2 = zero;
		FloatVector high2 = zero;
		FloatVector low3 = zero;
		FloatVector high3 = zero;
		FloatVector low4 = zero;
		FloatVector high4 = zero;
		int step = (TOKENS < 4) ? OPAQUE_ONE[0] : 1;
		for (int k = 0; k < columns; k += step) {
			long offset = (k & Integer.MAX_VALUE) * COLUMN_BYTES;
			IntVector words = words(firstStream + offset);
			FloatVector low = low(words, mask0);
			FloatVector high = high(words, firstStream + offset, mask0);
			FloatVector input = FloatVector.broadcast(FLOATS, x[xAt + k]);
			low0 = low.fma(input, low0);
			high0 = high.fma(input, high0);
			if (SLOTS > 1) {
				if (1 % TOKENS == 0) {
					words = QUANTIZED ? words : words(secondStream + offset);
					low = low(words, mask1);
					high = high(words, secondStream + offset, mask1);
				}
				input = FloatVector.broadcast(FLOATS, x[xAt + 1 % TOKENS * xStride + k]);
				low1 = low.fma(input, low1);
				high1 = high.fma(input, high1);
			}
			if (SLOTS > 2) {
				if (2 % TOKENS == 0) {
					words = QUANTIZED ? words : words(secondStream + offset);
					low = low(words, mask2);
					high = high(words, secondStream + offset, mask2);
				}
				input = FloatVector.broadcast(FLOATS, x[xAt + 2 % TOKENS * xStride + k]);
				low2 = low.fma(input, low2);
				high2 = high.fma(input, high2);
			}
			if (SLOTS > 3) {
				if (3 % TOKENS == 0) {
					words = QUANTIZED ? words : words(secondStream + offset);
					low = low(words, mask3);
					high = high(words, secondStream + offset, mask3);
				}
				input = FloatVector.broadcast(FLOATS, x[xAt + 3 % TOKENS * xStride + k]);
				low3 = low.fma(input, low3);
				high3 = high.fma(input, high3);
			}
			if (SLOTS > 4) {
				input = FloatVector.broadcast(FLOATS, x[xAt + 4 % TOKENS * xStride + k]);
				low4 = low.fma(input, low4);
				high4 = high.fma(input, high4);
			}
		}
		low0.intoArray(tile, 0 * LANES);
		high0.intoArray(tile, 1 * LANES);
		if (SLOTS > 1) {
			low1.intoArray(tile, 2 * LANES);
			high1.intoArray(tile, 3 * LANES);
		}
		if (SLOTS > 2) {
			low2.intoArray(tile, 4 * LANES);
			high2.intoArray(tile, 5 * LANES);
		}
		if (SLOTS > 3) {
			low3.intoArray(tile, 6 * LANES);
			high3.intoArray(tile, 7 * LANES);
		}
		if (SLOTS > 4) {
			low4.intoArray(tile, 8 * LANES);
			high4.intoArray(tile, 9 * LANES);
		}
	}

	private static void addSums(Operands operands, int outAt, float[] tile) {
		float[] out = operands.out();
		for (int slot = 0; slot < SLOTS; slot++) {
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
			long scalesAt = bounded(operands.scales() + ((long) panel * groups + group) * GROUP_BYTES);
			// The code was masked but not shifted down, so the scale is divided to match.
			float unshift = AFFINE ? Float.intBitsToFloat((Float.MAX_EXPONENT - codeShift(panel)) << 23) : 1;
			IntVector scales = words(scalesAt);
			IntVector biases = AFFINE ? words(scalesAt + REALS_BYTES) : IntVector.zero(INTS);
			FloatVector lowScale = lowReals(scales).mul(unshift);
			FloatVector highScale = highReals(scales, scalesAt).mul(unshift);
			FloatVector lowBias = lowReals(biases);
			FloatVector highBias = highReals(biases, scalesAt + REALS_BYTES);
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

	/**
	 * Changes no address, but shows the compiler that adding an offset cannot overflow,
	 * so that it drops the bounds checks and the loop nest that it would build around
	 * them.
	 */
	private static long bounded(long address) {
		return address & ((1L << 60) - 1);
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
		if (!QUANTIZED) {
			return lowReals(words);
		}
		return AFFINE ? toFloats(words.and(mask)) : fromFloat4(words.lanewise(VectorOperators.LSHR, mask));
	}

	private static FloatVector high(IntVector words, long address, IntVector mask) {
		return QUANTIZED ? low(words.lanewise(VectorOperators.LSHR, 16), mask) : highReals(words, address);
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
		return toFloats(doubled).mul(0.5f).reinterpretAsInts();
	}

	private static FloatVector lowReals(IntVector words) {
		return (REALS == Reals.F32) ? words.reinterpretAsFloats()
				: fromHighHalves(words.lanewise(VectorOperators.LSHL, 16));
	}

	/** Only 32-bit floats need a second vector, which follows the words' address. */
	private static FloatVector highReals(IntVector words, long address) {
		return (REALS == Reals.F32) ? words(address + VECTOR_BYTES).reinterpretAsFloats()
				: fromHighHalves(words.and(0xFFFF0000));
	}

	/** An {@code INT16} comes out 65,536 times too large, which its scale allows for. */
	private static FloatVector fromHighHalves(IntVector words) {
		if (REALS == Reals.F16) {
			return words.lanewise(VectorOperators.ASHR, 3).and(F16_FIELDS).reinterpretAsFloats().mul(F16_RESCALE);
		}
		return (REALS == Reals.INT16) ? toFloats(words) : words.reinterpretAsFloats();
	}

	private static FloatVector toFloats(IntVector words) {
		return (FloatVector) words.convert(VectorOperators.I2F, 0);
	}

	private static IntVector words(long address) {
		return IntVector.fromMemorySegment(INTS, NativeMemory.ALL, address, ByteOrder.LITTLE_ENDIAN);
	}

	private static int[] codeMasks() {
		int[] masks = new int[PANELS_PER_STREAM * LANES];
		for (int i = 0; i < masks.length; i++) {
			masks[i] = AFFINE ? ((1 << BITS) - 1) << codeShift(i / LANES) : codeShift(i / LANES);
		}
		return masks;
	}

	private static Shape shape() {
		try {
			return Objects.requireNonNull(
					MethodHandles.classData(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, Shape.class));
		}
		catch (IllegalAccessException ex) {
			throw new IllegalStateException(ex);
		}
	}

}

package dev.formwork.tensor.jvm;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import java.util.Objects;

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
 * The one inner loop of this backend.
 * <p>
 * Vectors stay in registers only as local variables, so the loop is written out for six
 * slots, each of them one token times one panel and two vectors wide. With the two
 * vectors of weights and the broadcast input, that fills the sixteen registers of AVX2.
 * {@link Kernels} defines this class anew for every {@link Shape}. To the compiler the
 * shape is then a constant, and each copy keeps only its own slots and its own decoding.
 * <p>
 * A lane sums its row's products in the order of the columns, whatever the shape. So a
 * token's results are the same to the last bit, alone or in any batch.
 */
final class KernelTemplate implements Kernel {

	private static final Shape SHAPE = shape();

	private static final int TOKENS = SHAPE.tokens();

	private static final int SLOTS = TOKENS * SHAPE.panels();

	private static final Reals REALS = SHAPE.encoding().reals();

	private static final int BITS = SHAPE.encoding().codeBits();

	private static final boolean AFFINE = SHAPE.encoding().isAffine();

	private static final int PANELS_PER_STREAM = SHAPE.encoding().panelsPerStream();

	private static final long COLUMN_BYTES = SHAPE.encoding().columnBytes();

	private static final long REALS_BYTES = SHAPE.encoding().realsBytes();

	/** The bits of a half float once they are shifted to their places in a float. */
	private static final int F16_FIELDS = 0x8FFFE000;

	/** The difference between the two types' exponent biases. */
	private static final float F16_RESCALE = 0x1p112f;

	@Override
	public void multiply(Operands operands, long weights, int panel, int columns, int xAt, int outAt, float[] tile) {
		long stream = weights + panel / PANELS_PER_STREAM * operands.streamBytes();
		if (!AFFINE) {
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
		long streamBytes = operands.streamBytes();
		int mask0 = codeMask(panel);
		int mask1 = codeMask(panel + 1 / TOKENS);
		int mask2 = codeMask(panel + 2 / TOKENS);
		int mask3 = codeMask(panel + 3 / TOKENS);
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
		FloatVector low5 = zero;
		FloatVector high5 = zero;
		for (int k = 0; k < columns; k++) {
			long column = stream + k * COLUMN_BYTES;
			FloatVector low = low(column, 0, mask0);
			FloatVector high = high(column, 0, mask0);
			FloatVector input = FloatVector.broadcast(FLOATS, x[xAt + k]);
			low0 = low.fma(input, low0);
			high0 = high.fma(input, high0);
			if (SLOTS > 1) {
				if (1 % TOKENS == 0) {
					low = low(column, streamOf(1, streamBytes), mask1);
					high = high(column, streamOf(1, streamBytes), mask1);
				}
				input = FloatVector.broadcast(FLOATS, x[xAt + 1 % TOKENS * xStride + k]);
				low1 = low.fma(input, low1);
				high1 = high.fma(input, high1);
			}
			if (SLOTS > 2) {
				if (2 % TOKENS == 0) {
					low = low(column, streamOf(2, streamBytes), mask2);
					high = high(column, streamOf(2, streamBytes), mask2);
				}
				input = FloatVector.broadcast(FLOATS, x[xAt + 2 % TOKENS * xStride + k]);
				low2 = low.fma(input, low2);
				high2 = high.fma(input, high2);
			}
			if (SLOTS > 3) {
				if (3 % TOKENS == 0) {
					low = low(column, streamOf(3, streamBytes), mask3);
					high = high(column, streamOf(3, streamBytes), mask3);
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
			if (SLOTS > 5) {
				input = FloatVector.broadcast(FLOATS, x[xAt + 5 % TOKENS * xStride + k]);
				low5 = low.fma(input, low5);
				high5 = high.fma(input, high5);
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
		if (SLOTS > 5) {
			low5.intoArray(tile, 10 * LANES);
			high5.intoArray(tile, 11 * LANES);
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
		for (int slot = 0; slot < SLOTS; slot++) {
			int panel = firstPanel + slot / TOKENS;
			int at = outAt + slot % TOKENS * operands.outStride() + slot / TOKENS * PANEL_ROWS;
			long scales = operands.scales() + ((long) panel * groups + group) * 2 * REALS_BYTES;
			// A code was masked where it lay and not shifted down, which this makes up for.
			float unshift = Float.intBitsToFloat((127 - codeShift(panel)) << 23);
			FloatVector inputSum = FloatVector.broadcast(FLOATS,
					operands.groupSums()[(xAt + slot % TOKENS * operands.xStride()) >> groupShift]);
			FloatVector low = lowReals(scales + REALS_BYTES).fma(inputSum, FloatVector.fromArray(FLOATS, out, at));
			FloatVector.fromArray(FLOATS, tile, slot * PANEL_ROWS)
				.fma(lowReals(scales).mul(unshift), low)
				.intoArray(out, at);
			FloatVector high = highReals(scales + REALS_BYTES).fma(inputSum,
					FloatVector.fromArray(FLOATS, out, at + LANES));
			FloatVector.fromArray(FLOATS, tile, slot * PANEL_ROWS + LANES)
				.fma(highReals(scales).mul(unshift), high)
				.intoArray(out, at + LANES);
		}
	}

	private static long streamOf(int slot, long streamBytes) {
		return slot / TOKENS / PANELS_PER_STREAM * streamBytes;
	}

	private static int codeShift(int panel) {
		return (panel & (PANELS_PER_STREAM - 1)) * BITS;
	}

	private static int codeMask(int panel) {
		return ((1 << BITS) - 1) << codeShift(panel);
	}

	/** One column of the first half of a panel's rows. */
	private static FloatVector low(long column, long offset, int mask) {
		return AFFINE ? toFloats(words(column + offset).and(mask)) : lowReals(column + offset);
	}

	private static FloatVector high(long column, long offset, int mask) {
		return AFFINE ? toFloats(words(column + offset).lanewise(VectorOperators.LSHR, 16).and(mask))
				: highReals(column + offset);
	}

	private static FloatVector lowReals(long address) {
		return (REALS == Reals.F32) ? words(address).reinterpretAsFloats()
				: fromHighHalves(words(address).lanewise(VectorOperators.LSHL, 16));
	}

	private static FloatVector highReals(long address) {
		return (REALS == Reals.F32) ? words(address + VECTOR_BYTES).reinterpretAsFloats()
				: fromHighHalves(words(address).and(0xFFFF0000));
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

	private static Shape shape() {
		try {
			return Objects
				.requireNonNull(MethodHandles.classData(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, Shape.class));
		}
		catch (IllegalAccessException ex) {
			throw new IllegalStateException(ex);
		}
	}

}

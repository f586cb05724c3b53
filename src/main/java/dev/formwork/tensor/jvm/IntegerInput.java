package dev.formwork.tensor.jvm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import org.jspecify.annotations.Nullable;

import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.LANES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

/**
 * The input of a product, rounded to integers so that the {@link IntegerKernel} can sum
 * in 16 bits.
 * <p>
 * Each token's columns are rounded in <em>blocks</em> of 32 or 64. A block's step is the
 * finest with which no row of codes can overflow the sum. With 4 bits, a code less the
 * centre of 8 is at most 8 in size, so the integers' sizes may add up to 32,767 / 8 =
 * 4,095. The average input of a block of 64 is then about 63 steps, and an outlier costs
 * the others less precision than if the largest input set the step.
 * <p>
 * The memory holds all tokens' first block, then all their second, and so on. Each
 * integer fills both halves of a 32-bit word, since x86 broadcasts only words for free.
 */
final class IntegerInput {

	/** Wider codes would leave the inputs too few steps. */
	static final int MAX_CODE_BITS = 6;

	static final int MAX_BLOCK_COLUMNS = 64;

	/** After a block's integers: what each sum starts at, which centres the codes. */
	static final int START = MAX_BLOCK_COLUMNS * Integer.BYTES;

	/** The step, divided by the 65,536 that a sum gains in the high half of a word. */
	static final int STEP = START + Integer.BYTES;

	/** The sum of the inputs before rounding. */
	static final int SUM = STEP + Float.BYTES;

	/** That sum times the codes' centre. */
	static final int CENTRED_SUM = SUM + Float.BYTES;

	/** The distance from one token's block to the next token's. */
	static final long TOKEN_BYTES = START + 64;

	/** The inputs of a block below this are zeros, since the step has no inverse. */
	private static final float SMALLEST_MAGNITUDE = 1e-30f;

	private final Workers workers;

	private MemorySegment memory = MemorySegment.NULL;

	private @Nullable JvmTensor source;

	private int bits;

	private int blockColumns;

	IntegerInput(Workers workers) {
		this.workers = workers;
	}

	/**
	 * Rounds a tensor for a matrix, unless that was the last thing done: a layer's
	 * queries, keys and values all have one input.
	 */
	@SuppressWarnings("ReferenceEquality")
	void round(JvmTensor x, int codeBits, int groupSize) {
		int columns = Math.min(groupSize, MAX_BLOCK_COLUMNS);
		if (x == this.source && codeBits == this.bits && columns == this.blockColumns) {
			return;
		}
		this.source = null;
		this.bits = codeBits;
		this.blockColumns = columns;
		int blocks = x.columns() / columns;
		long bytes = (long) blocks * x.rows() * TOKEN_BYTES;
		if (this.memory.byteSize() < bytes) {
			this.memory = Arena.ofAuto().allocate(Long.highestOneBit(bytes) * 2, 64);
		}
		this.workers.forEach(x.rows(), 4L * JvmScope.LIGHT * x.rows() * x.columns(), (token, _) -> {
			for (int block = 0; block < blocks; block++) {
				roundBlock(x.data(), x.start(token) + block * columns, columns, codeBits,
						address(x.rows(), block, token));
			}
		});
		this.source = x;
	}

	static void roundBlock(float[] x, int at, int count, int codeBits, long target) {
		int centre = 1 << (codeBits - 1);
		// Rounding can add a half to the size of each.
		int room = Short.MAX_VALUE / centre - count / 2 - 1;
		float magnitude = Math.max(FloatLoops.sumOfMagnitudes(x, at, count), SMALLEST_MAGNITUDE);
		int start = (-centre * storeRounded(x, at, count, room / magnitude, target)) & 0xFFFF;
		float sum = FloatLoops.sum(x, at, count);
		ALL.set(JAVA_INT_UNALIGNED, target + START, start | (start << 16));
		ALL.set(JAVA_FLOAT_UNALIGNED, target + STEP, magnitude / room * 0x1p-16f);
		ALL.set(JAVA_FLOAT_UNALIGNED, target + SUM, sum);
		ALL.set(JAVA_FLOAT_UNALIGNED, target + CENTRED_SUM, sum * centre);
	}

	/** Returns the sum of the integers, of which only the low 16 bits are right. */
	private static int storeRounded(float[] x, int at, int count, float factor, long target) {
		IntVector sums = IntVector.zero(Simd.INTS);
		for (int i = 0; i < count; i += LANES) {
			IntVector rounded = FloatVector.fromArray(FLOATS, x, at + i)
				.fma(factor, FloatLoops.ROUNDER)
				.reinterpretAsInts()
				.and(0xFFFF);
			rounded.or(rounded.lanewise(VectorOperators.LSHL, 16))
				.intoMemorySegment(ALL, target + (long) i * Integer.BYTES, ByteOrder.LITTLE_ENDIAN);
			sums = sums.add(rounded);
		}
		return sums.reduceLanes(VectorOperators.ADD);
	}

	int blockColumns() {
		return this.blockColumns;
	}

	/**
	 * @param tokens how many the rounded tensor has
	 */
	long address(int tokens, int block, int token) {
		return this.memory.address() + ((long) block * tokens + token) * TOKEN_BYTES;
	}

}

package dev.formwork.tensor.jvm;

import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;

import dev.formwork.tensor.jvm.Encoding.Reals;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;

import static dev.formwork.tensor.jvm.IntegerInput.TOKEN_BYTES;
import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.INTS;
import static dev.formwork.tensor.jvm.Simd.LANES;
import static dev.formwork.tensor.jvm.Simd.VECTOR_BYTES;
import static dev.formwork.tensor.jvm.Words.bounded;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

/**
 * The inner loop of a product in 16-bit integers, of which a vector holds twice as many
 * as floats. The Vector API has no dot product of bytes, so this is the narrowest
 * arithmetic on offer.
 * <p>
 * One vector of shorts is one column of a whole panel. The loop has eight accumulators:
 * four tokens by two panels, or two tokens by four. A sum may wrap around on its way, but
 * {@link IntegerInput} has seen to it that the result fits. Integer sums are exact, so a
 * token's results are the same to the last bit, alone or in any batch.
 *
 * @see Templates
 */
final class IntegerKernelTemplate implements IntegerKernel {

	private static final Shape SHAPE = Templates.shape(MethodHandles.lookup(), Shape.class);

	private static final int TOKENS = SHAPE.tokens();

	private static final Reals REALS = SHAPE.encoding().reals();

	private static final long REALS_BYTES = SHAPE.encoding().realsBytes();

	private static final int STREAM_PANELS = SHAPE.encoding().panelsPerStream();

	private static final boolean NIBBLES = STREAM_PANELS == 4;

	/** How many panels one loop sums. */
	private static final int PANELS = (TOKENS <= 2) ? STREAM_PANELS : 2;

	private static final int SLOTS = TOKENS * PANELS;

	private static final long OUT_BYTES = 2L * VECTOR_BYTES * STREAM_PANELS;

	/** Loaded, because the compiler would repeat a broadcast inside the loop. */
	private static final int[] CODE_MASK = IntVector.broadcast(INTS, NIBBLES ? 0x000F000F : 0x00FF00FF).toArray();

	/**
	 * A step that the JIT cannot treat as a constant. It would otherwise unroll the loops
	 * and spill the accumulators, or build a nest of loops around four iterations.
	 */
	private static final int[] OPAQUE_ONE = { 1 };

	@Override
	public void multiply(long codes, int columns, long scales, int tiles, long input, long out, long sums) {
		for (int tile = 0; tile < tiles; tile++) {
			long tileInput = input + (long) tile * TOKENS * TOKEN_BYTES;
			sum(codes, columns, tileInput, sums);
			if (PANELS < STREAM_PANELS) {
				sum(codes + 1, columns, tileInput, sums + (long) SLOTS * VECTOR_BYTES);
			}
			addScaled(sums, scales, tileInput, out + tile * OUT_BYTES * TOKENS);
		}
	}

	/**
	 * Leaves the sums in the scratch space, by token and then by panel. Reading a column
	 * one byte further on brings the high byte of each short down without a shift.
	 */
	private static void sum(long codes, int columns, long input, long sums) {
		long stream = bounded(codes);
		long x = bounded(input);
		IntVector mask = IntVector.fromArray(INTS, CODE_MASK, 0);
		ShortVector sum0 = broadcast(x + IntegerInput.START);
		ShortVector sum1 = sum0;
		ShortVector sum2 = (SLOTS > 2) ? broadcast(x + 2 / PANELS * TOKEN_BYTES + IntegerInput.START) : sum0;
		ShortVector sum3 = sum2;
		ShortVector sum4 = (SLOTS > 4) ? broadcast(x + 4 / PANELS * TOKEN_BYTES + IntegerInput.START) : sum0;
		ShortVector sum5 = sum4;
		ShortVector sum6 = (SLOTS > 6) ? broadcast(x + 6 / PANELS * TOKEN_BYTES + IntegerInput.START) : sum0;
		ShortVector sum7 = sum6;
		long step = (long) OPAQUE_ONE[0] * Integer.BYTES;
		for (long offset = 0; offset < (long) columns * Integer.BYTES; offset += step) {
			long column = stream + (offset & 0xFFFF) * LANES;
			long inputs = x + (offset & 0xFFFF);
			IntVector words = Words.at(column);
			IntVector next = NIBBLES ? words.lanewise(VectorOperators.LSHR, 4) : Words.at(column + 1);
			ShortVector first = words.and(mask).reinterpretAsShorts();
			ShortVector second = next.and(mask).reinterpretAsShorts();
			ShortVector third = first;
			ShortVector fourth = second;
			if (PANELS > 2) {
				third = words.lanewise(VectorOperators.LSHR, 8).and(mask).reinterpretAsShorts();
				fourth = words.lanewise(VectorOperators.LSHR, 12).and(mask).reinterpretAsShorts();
			}
			ShortVector input0 = broadcast(inputs);
			ShortVector input2 = (SLOTS > 2 && PANELS == 2) ? broadcast(inputs + TOKEN_BYTES) : input0;
			ShortVector input4 = (SLOTS > 4) ? broadcast(inputs + 4 / PANELS * TOKEN_BYTES) : input0;
			ShortVector input6 = (SLOTS > 6 && PANELS == 2) ? broadcast(inputs + 3 * TOKEN_BYTES) : input4;
			sum0 = sum0.add(first.mul(input0));
			sum1 = sum1.add(second.mul(input0));
			if (SLOTS > 2) {
				sum2 = sum2.add(third.mul(input2));
				sum3 = sum3.add(fourth.mul(input2));
			}
			if (SLOTS > 4) {
				sum4 = sum4.add(first.mul(input4));
				sum5 = sum5.add(second.mul(input4));
			}
			if (SLOTS > 6) {
				sum6 = sum6.add(third.mul(input6));
				sum7 = sum7.add(fourth.mul(input6));
			}
		}
		long target = bounded(sums);
		sum0.intoMemorySegment(ALL, target, ByteOrder.LITTLE_ENDIAN);
		sum1.intoMemorySegment(ALL, target + VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
		if (SLOTS > 2) {
			sum2.intoMemorySegment(ALL, target + 2L * VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
			sum3.intoMemorySegment(ALL, target + 3L * VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
		}
		if (SLOTS > 4) {
			sum4.intoMemorySegment(ALL, target + 4L * VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
			sum5.intoMemorySegment(ALL, target + 5L * VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
		}
		if (SLOTS > 6) {
			sum6.intoMemorySegment(ALL, target + 6L * VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
			sum7.intoMemorySegment(ALL, target + 7L * VECTOR_BYTES, ByteOrder.LITTLE_ENDIAN);
		}
	}

	/**
	 * Adds {@code scale * (step * sum + centre * sum(x)) + bias * sum(x)}. Like
	 * {@link #sum}, it is too large to be inlined, so its helpers are always inlined into
	 * it.
	 */
	private static void addScaled(long sums, long scales, long input, long out) {
		for (int panel = 0; panel < STREAM_PANELS; panel += OPAQUE_ONE[0]) {
			long firstSums = sums + (long) ((panel & -PANELS) * TOKENS + (panel & (PANELS - 1))) * VECTOR_BYTES;
			long scalesAt = bounded(scales + 2 * REALS_BYTES * panel);
			IntVector scaleWords = Words.at(scalesAt);
			IntVector biasWords = Words.at(scalesAt + REALS_BYTES);
			FloatVector lowScale = Words.low(REALS, scaleWords);
			FloatVector highScale = Words.high(REALS, scaleWords, scalesAt);
			FloatVector lowBias = Words.low(REALS, biasWords);
			FloatVector highBias = Words.high(REALS, biasWords, scalesAt + REALS_BYTES);
			for (int token = 0; token < TOKENS; token++) {
				long x = bounded(input + (long) token * TOKEN_BYTES);
				long target = bounded(out + token * OUT_BYTES + 2L * VECTOR_BYTES * panel);
				IntVector words = Words.at(bounded(firstSums + (long) token * PANELS * VECTOR_BYTES));
				FloatVector step = real(x + IntegerInput.STEP);
				FloatVector centredSum = real(x + IntegerInput.CENTRED_SUM);
				FloatVector sum = real(x + IntegerInput.SUM);
				FloatVector low = Words.low(Reals.INT16, words).fma(step, centredSum);
				FloatVector high = Words.high(Reals.INT16, words, 0).fma(step, centredSum);
				FloatVector lowOut = FloatVector.fromMemorySegment(FLOATS, ALL, target, ByteOrder.LITTLE_ENDIAN);
				FloatVector highOut = FloatVector.fromMemorySegment(FLOATS, ALL, target + (long) LANES * Float.BYTES,
						ByteOrder.LITTLE_ENDIAN);
				low.fma(lowScale, lowBias.fma(sum, lowOut)).intoMemorySegment(ALL, target, ByteOrder.LITTLE_ENDIAN);
				high.fma(highScale, highBias.fma(sum, highOut))
					.intoMemorySegment(ALL, target + (long) LANES * Float.BYTES, ByteOrder.LITTLE_ENDIAN);
			}
		}
	}

	private static ShortVector broadcast(long address) {
		return IntVector.broadcast(INTS, ALL.get(JAVA_INT_UNALIGNED, address)).reinterpretAsShorts();
	}

	private static FloatVector real(long address) {
		return FloatVector.broadcast(FLOATS, ALL.get(JAVA_FLOAT_UNALIGNED, address));
	}

}

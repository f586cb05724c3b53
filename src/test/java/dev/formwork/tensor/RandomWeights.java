package dev.formwork.tensor;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Random;

/** Seeded test data. Its segments start at odd addresses, as a checkpoint's may. */
public final class RandomWeights {

	private final Random random;

	public RandomWeights(long seed) {
		this.random = new Random(seed);
	}

	public float[] floats(int count) {
		float[] values = new float[count];
		for (int i = 0; i < count; i++) {
			values[i] = (float) this.random.nextGaussian();
		}
		return values;
	}

	public Weights.Dense dense(int rows, int columns, FloatType type) {
		return new Weights.Dense(rows, columns, type, reals(rows * columns, type, 0.2f));
	}

	public Weights.Affine affine(int rows, int columns, int bits, int groupSize, FloatType type) {
		byte[] codes = new byte[rows * columns * bits / 8];
		this.random.nextBytes(codes);
		int groups = rows * columns / groupSize;
		return new Weights.Affine(rows, columns, bits, groupSize,
				unaligned(codes.length).copyFrom(MemorySegment.ofArray(codes)), type,
				reals(groups, type, 0.4f / (1 << bits)), reals(groups, type, 0.2f));
	}

	public Weights.Mxfp4 mxfp4(int rows, int columns) {
		byte[] codes = new byte[rows * columns / 2];
		this.random.nextBytes(codes);
		MemorySegment exponents = unaligned(rows * columns / Weights.Mxfp4.GROUP_SIZE);
		for (long i = 0; i < exponents.byteSize(); i++) {
			exponents.set(ValueLayout.JAVA_BYTE, i, (byte) this.random.nextInt(118, 126));
		}
		return new Weights.Mxfp4(rows, columns, unaligned(codes.length).copyFrom(MemorySegment.ofArray(codes)),
				exponents);
	}

	private MemorySegment reals(int count, FloatType type, float spread) {
		MemorySegment segment = unaligned(count * type.bytes());
		float[] values = floats(count);
		for (int i = 0; i < count; i++) {
			// Some are subnormal as half floats.
			type.set(segment, i, values[i] * ((i % 17 == 3) ? 1e-5f : spread));
		}
		return segment;
	}

	private static MemorySegment unaligned(int bytes) {
		return Arena.ofAuto().allocate(bytes + 1L, 8).asSlice(1);
	}

}

package dev.formwork.model.checkpoint;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.IntStream;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Weights;

/** Rounds each weight to the nearest of evenly spaced values that span its group. */
final class AffineQuantizer {

	static final int GROUP_SIZE = 64;

	static final int SMALL_GROUP_SIZE = 32;

	private AffineQuantizer() {
	}

	/**
	 * Quantizes a matrix, or returns it unchanged if its rows do not divide into groups.
	 * @param bits 4 or 8
	 * @param arena a shared arena, which holds the result
	 */
	static Weights quantize(Weights.Dense weights, int bits, Arena arena) {
		if (weights.columns() % SMALL_GROUP_SIZE != 0) {
			return weights;
		}
		int groupSize = (weights.columns() % GROUP_SIZE == 0) ? GROUP_SIZE : SMALL_GROUP_SIZE;
		long count = (long) weights.rows() * weights.columns();
		long scaleBytes = count / groupSize * weights.type().bytes();
		Weights.Affine quantized = new Weights.Affine(weights.rows(), weights.columns(), bits, groupSize,
				arena.allocate(count * bits / Byte.SIZE), weights.type(), arena.allocate(scaleBytes),
				arena.allocate(scaleBytes));
		int groupsPerRow = weights.columns() / groupSize;
		IntStream.range(0, weights.rows()).parallel().forEach((row) -> {
			float[] values = new float[groupSize];
			for (int group = 0; group < groupsPerRow; group++) {
				quantizeGroup(weights.data(), (long) row * groupsPerRow + group, values, quantized);
			}
		});
		return quantized;
	}

	private static void quantizeGroup(MemorySegment source, long group, float[] values, Weights.Affine target) {
		FloatType type = target.type();
		long first = group * values.length;
		float min = Float.POSITIVE_INFINITY;
		float max = Float.NEGATIVE_INFINITY;
		for (int i = 0; i < values.length; i++) {
			values[i] = type.get(source, first + i);
			min = Math.min(min, values[i]);
			max = Math.max(max, values[i]);
		}
		int bits = target.bits();
		int largestCode = (1 << bits) - 1;
		type.set(target.biases(), group, min);
		type.set(target.scales(), group, (max - min) / largestCode);
		// The scale is read back, so that the codes allow for its rounding.
		float scale = type.get(target.scales(), group);
		float inverse = (scale >= Float.MIN_NORMAL) ? 1 / scale : 0;
		int codesPerWord = Integer.SIZE / bits;
		for (int i = 0; i < values.length; i += codesPerWord) {
			int word = 0;
			for (int j = 0; j < codesPerWord; j++) {
				word |= Math.min(largestCode, (int) ((values[i + j] - min) * inverse + 0.5f)) << (j * bits);
			}
			target.codes().setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, (first + i) / codesPerWord, word);
		}
	}

}

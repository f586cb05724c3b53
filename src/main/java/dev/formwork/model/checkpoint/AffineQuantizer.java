package dev.formwork.model.checkpoint;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.IntStream;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Weights;

/**
 * Rounds each weight to the nearest point of an evenly spaced grid, which is chosen for
 * its group.
 * <p>
 * With 6 or 8 bits, the grid runs from the group's least weight to its greatest. With 4
 * bits it is searched for among grids that hold both zero and the weight of greatest size
 * exactly. That keeps a model's predictions closer to the original's than a grid with the
 * least squared error does.
 */
final class AffineQuantizer {

	static final int GROUP_SIZE = 64;

	static final int SMALL_GROUP_SIZE = 32;

	private static final int SEARCHED_BITS = 4;

	private AffineQuantizer() {
	}

	/**
	 * Quantizes a matrix, or returns it unchanged if its rows do not divide into groups.
	 * @param bits 4, 6 or 8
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
		float min = Float.POSITIVE_INFINITY;
		float max = Float.NEGATIVE_INFINITY;
		for (int i = 0; i < values.length; i++) {
			values[i] = type.get(source, group * values.length + i);
			min = Math.min(min, values[i]);
			max = Math.max(max, values[i]);
		}
		int largestCode = (1 << target.bits()) - 1;
		Grid grid = new Grid((max - min) / largestCode, min, largestCode);
		if (target.bits() <= SEARCHED_BITS && min < 0 && max > 0) {
			grid = throughZero(values, grid, (max > -min) ? max : min);
		}
		type.set(target.scales(), group, grid.scale());
		type.set(target.biases(), group, grid.bias());
		// Both are read back, so that the codes allow for their rounding.
		writeCodes(values, new Grid(type.get(target.scales(), group), type.get(target.biases(), group), largestCode),
				group, target);
	}

	/**
	 * The best of three grids that end at the edge and pass through zero, with about the
	 * step of the spanning one.
	 */
	private static Grid throughZero(float[] values, Grid spanning, float edge) {
		int largestCode = spanning.largestCode();
		int nearest = Math.round(Math.abs(edge) / spanning.scale());
		Grid best = spanning;
		float leastError = Float.POSITIVE_INFINITY;
		for (int steps = Math.max(1, nearest - 1); steps <= Math.min(largestCode, nearest + 1); steps++) {
			float scale = Math.abs(edge) / steps;
			Grid grid = new Grid(scale, (edge < 0) ? edge : (steps - largestCode) * scale, largestCode);
			float error = grid.squaredError(values);
			if (error < leastError) {
				leastError = error;
				best = grid;
			}
		}
		return best;
	}

	private static void writeCodes(float[] values, Grid grid, long group, Weights.Affine target) {
		int bits = target.bits();
		long word = group * values.length * bits / Integer.SIZE;
		float inverse = grid.inverse();
		long unwritten = 0;
		int unwrittenBits = 0;
		for (float value : values) {
			unwritten |= (long) grid.code(value, inverse) << unwrittenBits;
			unwrittenBits += bits;
			if (unwrittenBits >= Integer.SIZE) {
				target.codes().setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, word++, (int) unwritten);
				unwritten >>>= Integer.SIZE;
				unwrittenBits -= Integer.SIZE;
			}
		}
	}

	/** The values {@code scale * code + bias}. */
	private record Grid(float scale, float bias, int largestCode) {

		float inverse() {
			return (this.scale >= Float.MIN_NORMAL) ? 1 / this.scale : 0;
		}

		int code(float value, float inverse) {
			return Math.max(0, Math.min(this.largestCode, (int) ((value - this.bias) * inverse + 0.5f)));
		}

		float squaredError(float[] values) {
			float inverse = inverse();
			float sum = 0;
			for (float value : values) {
				float error = this.scale * code(value, inverse) + this.bias - value;
				sum += error * error;
			}
			return sum;
		}

	}

}

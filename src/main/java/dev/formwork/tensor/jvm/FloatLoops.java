package dev.formwork.tensor.jvm;

import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Scope;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;

import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.LANES;

/**
 * Vector loops over runs of floats. Unless a method says otherwise, a count is a whole
 * number of vectors.
 */
final class FloatLoops {

	/**
	 * Exponents are clamped to this range, so that no later product is subnormal, which
	 * is slow. The clamp is too wide to change a sum.
	 */
	private static final float EXPONENT_LIMIT = 60;

	private static final float LOG2_E = (float) (1 / Math.log(2));

	private static final float LN_2 = (float) Math.log(2);

	/** Adding this rounds a small float to an integer, and leaves it in the low bits. */
	static final float ROUNDER = 0x1.8p23f;

	private static final VectorShuffle<Float> SWAP_1 = swap(1);

	private static final VectorShuffle<Float> SWAP_2 = swap(2);

	private static final VectorShuffle<Float> SWAP_4 = swap(4);

	private static final VectorShuffle<Float> SWAP_8 = swap(8);

	private FloatLoops() {
	}

	private static VectorShuffle<Float> swap(int distance) {
		return VectorShuffle.fromOp(FLOATS, (lane) -> (lane ^ distance) % LANES);
	}

	/**
	 * Adds in a fixed order. That of {@code reduceLanes} changes once the JIT has
	 * compiled it, and a seed would then give another reply than it did a minute before.
	 */
	private static float sumOfLanes(FloatVector lanes) {
		FloatVector sums = lanes.add(lanes.rearrange(SWAP_1));
		sums = (LANES > 2) ? sums.add(sums.rearrange(SWAP_2)) : sums;
		sums = (LANES > 4) ? sums.add(sums.rearrange(SWAP_4)) : sums;
		sums = (LANES > 8) ? sums.add(sums.rearrange(SWAP_8)) : sums;
		return sums.lane(0);
	}

	/** Takes any count. */
	static void add(float[] x, int at, float[] y, int yAt, float[] out, int count) {
		int i = 0;
		for (; i < FLOATS.loopBound(count); i += LANES) {
			FloatVector.fromArray(FLOATS, x, at + i)
				.add(FloatVector.fromArray(FLOATS, y, yAt + i))
				.intoArray(out, at + i);
		}
		for (; i < count; i++) {
			out[at + i] = x[at + i] + y[yAt + i];
		}
	}

	/** Adds {@code x} times the factors to {@code out}. Takes any count of factors. */
	static void addProducts(float[] x, int at, float[] factors, float[] out, int outAt) {
		int i = 0;
		for (; i < FLOATS.loopBound(factors.length); i += LANES) {
			FloatVector.fromArray(FLOATS, x, at + i)
				.fma(FloatVector.fromArray(FLOATS, factors, i), FloatVector.fromArray(FLOATS, out, outAt + i))
				.intoArray(out, outAt + i);
		}
		for (; i < factors.length; i++) {
			out[outAt + i] += x[at + i] * factors[i];
		}
	}

	static void addScaled(float[] x, int at, float factor, float[] out, int outAt, int count) {
		for (int i = 0; i < count; i += LANES) {
			FloatVector.fromArray(FLOATS, x, at + i)
				.mul(factor)
				.add(FloatVector.fromArray(FLOATS, out, outAt + i))
				.intoArray(out, outAt + i);
		}
	}

	/** Takes any count. */
	static void scale(float[] x, int at, float factor, float[] out, int outAt, int count) {
		int i = 0;
		for (; i < FLOATS.loopBound(count); i += LANES) {
			FloatVector.fromArray(FLOATS, x, at + i).mul(factor).intoArray(out, outAt + i);
		}
		for (; i < count; i++) {
			out[outAt + i] = x[at + i] * factor;
		}
	}

	static void multiply(float[] x, float[] y, float[] out, int at, int count) {
		for (int i = at; i < at + count; i += LANES) {
			FloatVector.fromArray(FLOATS, x, i).mul(FloatVector.fromArray(FLOATS, y, i)).intoArray(out, i);
		}
	}

	/** Multiplies {@code x} in place. Takes any count. */
	static void multiply(float[] x, int at, float[] factors, int count) {
		int i = 0;
		for (; i < FLOATS.loopBound(count); i += LANES) {
			FloatVector.fromArray(FLOATS, x, at + i)
				.mul(FloatVector.fromArray(FLOATS, factors, i))
				.intoArray(x, at + i);
		}
		for (; i < count; i++) {
			x[at + i] *= factors[i];
		}
	}

	static float sum(float[] x, int at, int count) {
		FloatVector sum = FloatVector.zero(FLOATS);
		for (int i = 0; i < count; i += LANES) {
			sum = sum.add(FloatVector.fromArray(FLOATS, x, at + i));
		}
		return sumOfLanes(sum);
	}

	static float sumOfMagnitudes(float[] x, int at, int count) {
		FloatVector sum = FloatVector.zero(FLOATS);
		for (int i = 0; i < count; i += LANES) {
			sum = sum.add(FloatVector.fromArray(FLOATS, x, at + i).abs());
		}
		return sumOfLanes(sum);
	}

	/** Takes any count. */
	static float sumOfSquares(float[] x, int at, int count) {
		FloatVector sums = FloatVector.zero(FLOATS);
		int i = 0;
		for (; i < FLOATS.loopBound(count); i += LANES) {
			FloatVector values = FloatVector.fromArray(FLOATS, x, at + i);
			sums = values.fma(values, sums);
		}
		float sum = sumOfLanes(sums);
		for (; i < count; i++) {
			sum += x[at + i] * x[at + i];
		}
		return sum;
	}

	static float max(float[] x, int at, int count) {
		FloatVector max = FloatVector.broadcast(FLOATS, Float.NEGATIVE_INFINITY);
		for (int i = 0; i < count; i += LANES) {
			// Java's max orders zeros and NaNs, which takes x86 several instructions.
			FloatVector values = FloatVector.fromArray(FLOATS, x, at + i);
			max = max.blend(values, max.lt(values));
		}
		return max.reduceLanes(VectorOperators.MAX);
	}

	/**
	 * Replaces each {@code x} by {@code exp(x - shift)}, to about a millionth. The JDK's
	 * vector exponential is scalar on some platforms.
	 */
	static void exponentiate(float[] x, int at, int count, float shift) {
		for (int i = 0; i < count; i += LANES) {
			FloatVector value = FloatVector.fromArray(FLOATS, x, at + i).sub(shift);
			value = value.blend(-EXPONENT_LIMIT, value.lt(-EXPONENT_LIMIT));
			value = value.blend(EXPONENT_LIMIT, value.compare(VectorOperators.GT, EXPONENT_LIMIT));
			// exp(value) = 2^n exp(r), and a short series is enough for so small an r.
			FloatVector rounded = value.fma(LOG2_E, ROUNDER);
			FloatVector r = rounded.sub(ROUNDER).fma(FloatVector.broadcast(FLOATS, -LN_2), value);
			FloatVector series = r.fma(1f / 720, 1f / 120);
			series = series.fma(r, FloatVector.broadcast(FLOATS, 1f / 24));
			series = series.fma(r, FloatVector.broadcast(FLOATS, 1f / 6));
			series = series.fma(r, FloatVector.broadcast(FLOATS, 1f / 2));
			series = series.fma(r, FloatVector.broadcast(FLOATS, 1f));
			series = series.fma(r, FloatVector.broadcast(FLOATS, 1f));
			FloatVector power = rounded.reinterpretAsInts()
				.add(Float.MAX_EXPONENT)
				.lanewise(VectorOperators.LSHL, 23)
				.reinterpretAsFloats();
			series.mul(power).intoArray(x, at + i);
		}
	}

	/** Both activations are {@code g * sigmoid(g * (linear + cubic * g * g))}. */
	static void gate(Activation activation, float[] gate, float[] x, float[] out, int at, int count) {
		float linear = (activation == Activation.SILU) ? 1 : Activation.GELU_LINEAR;
		float cubic = (activation == Activation.SILU) ? 0 : Activation.GELU_CUBIC;
		for (int i = at; i < at + count; i += LANES) {
			FloatVector g = FloatVector.fromArray(FLOATS, gate, i);
			g.mul(g).fma(-cubic, -linear).mul(g).intoArray(out, i);
		}
		exponentiate(out, at, count, 0);
		for (int i = at; i < at + count; i += LANES) {
			FloatVector.fromArray(FLOATS, gate, i)
				.mul(FloatVector.fromArray(FLOATS, x, i))
				.div(FloatVector.fromArray(FLOATS, out, i).add(1))
				.intoArray(out, i);
		}
	}

	/** See {@link Scope#clampedGate}. */
	static void clampedGate(float[] gate, float[] x, float sharpness, float limit, float[] out, int at, int count) {
		for (int i = at; i < at + count; i += LANES) {
			FloatVector.fromArray(FLOATS, gate, i).min(limit).mul(-sharpness).intoArray(out, i);
		}
		exponentiate(out, at, count, 0);
		for (int i = at; i < at + count; i += LANES) {
			FloatVector.fromArray(FLOATS, gate, i)
				.min(limit)
				.mul(FloatVector.fromArray(FLOATS, x, i).min(limit).max(-limit).add(1))
				.div(FloatVector.fromArray(FLOATS, out, i).add(1))
				.intoArray(out, i);
		}
	}

	static void sigmoid(float[] x, float[] out, int at, int count) {
		scale(x, at, -1, out, at, count);
		exponentiate(out, at, count, 0);
		for (int i = at; i < at + count; i += LANES) {
			FloatVector.broadcast(FLOATS, 1).div(FloatVector.fromArray(FLOATS, out, i).add(1)).intoArray(out, i);
		}
	}

	/**
	 * Rotates one head of {@code 2 * pairs} columns. Takes any count of pairs.
	 * @param turns the cosines from {@code turnsAt} on, and then the sines
	 */
	static void rotate(float[] x, int at, float[] turns, int turnsAt, float[] out, int pairs) {
		int i = 0;
		for (; i < FLOATS.loopBound(pairs); i += LANES) {
			FloatVector first = FloatVector.fromArray(FLOATS, x, at + i);
			FloatVector second = FloatVector.fromArray(FLOATS, x, at + pairs + i);
			FloatVector cos = FloatVector.fromArray(FLOATS, turns, turnsAt + i);
			FloatVector sin = FloatVector.fromArray(FLOATS, turns, turnsAt + pairs + i);
			first.mul(cos).sub(second.mul(sin)).intoArray(out, at + i);
			second.mul(cos).add(first.mul(sin)).intoArray(out, at + pairs + i);
		}
		for (; i < pairs; i++) {
			float cos = turns[turnsAt + i];
			float sin = turns[turnsAt + pairs + i];
			out[at + i] = x[at + i] * cos - x[at + pairs + i] * sin;
			out[at + pairs + i] = x[at + pairs + i] * cos + x[at + i] * sin;
		}
	}

}

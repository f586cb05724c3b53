package dev.formwork.tensor.jvm;

import java.util.Arrays;
import java.util.Random;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class FloatLoopsTest {

	/** Enough rounds for the JIT to take over on the way. */
	private static final int ROUNDS = 100_000;

	@Test
	void sumsAreTheSameToTheBitBeforeAndAfterTheyAreCompiled() {
		Random random = new Random(1);
		float[] x = new float[Simd.LANES];
		float[] squares = new float[x.length];
		int wrong = 0;
		for (int round = 0; round < ROUNDS; round++) {
			for (int i = 0; i < x.length; i++) {
				x[i] = random.nextFloat();
				squares[i] = x[i] * x[i];
			}
			wrong += (FloatLoops.sum(x, 0, x.length) != inPairs(x)) ? 1 : 0;
			wrong += (FloatLoops.sumOfSquares(x, 0, x.length) != inPairs(squares)) ? 1 : 0;
		}
		assertThat(wrong).isZero();
	}

	private static float inPairs(float[] values) {
		int half = values.length / 2;
		return (half == 0) ? values[0]
				: inPairs(Arrays.copyOf(values, half)) + inPairs(Arrays.copyOfRange(values, half, values.length));
	}

}

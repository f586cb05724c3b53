package dev.formwork.model.checkpoint;

import java.lang.foreign.Arena;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.RandomWeights;
import dev.formwork.tensor.Weights;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class AffineQuantizerTest {

	private final RandomWeights random = new RandomWeights(3);

	@ParameterizedTest
	@CsvSource({ "8, F32, 128, 64, 0.501", "4, F16, 96, 32, 0.51", "4, BF16, 64, 64, 0.51",
			// A scale of bf16's precision can leave the top code a whole step short.
			"8, BF16, 192, 64, 1" })
	void roundsToTheNearestStep(int bits, FloatType type, int columns, int groupSize, float steps) {
		Weights.Dense plain = this.random.dense(7, columns, type);
		Weights.Affine quantized = (Weights.Affine) AffineQuantizer.quantize(plain, bits, Arena.ofAuto());
		assertThat(quantized.bits()).isEqualTo(bits);
		assertThat(quantized.groupSize()).isEqualTo(groupSize);
		for (int i = 0; i < 7 * columns; i++) {
			float step = type.get(quantized.scales(), i / groupSize);
			assertThat(step).isLessThan(1.6f / ((1 << bits) - 1));
			assertThat(quantized.get(i / columns, i % columns)).isCloseTo(plain.get(i / columns, i % columns),
					within(step * steps));
		}
	}

	@Test
	void keepsAGroupOfEqualValues() {
		Weights.Dense plain = this.random.dense(1, 64, FloatType.BF16);
		for (int i = 0; i < 64; i++) {
			FloatType.BF16.set(plain.data(), i, -0.75f);
		}
		assertThat(AffineQuantizer.quantize(plain, 4, Arena.ofAuto()).get(0, 9)).isEqualTo(-0.75f);
	}

	@Test
	void leavesRowsThatCannotBeGrouped() {
		Weights.Dense plain = this.random.dense(2, 40, FloatType.BF16);
		assertThat(AffineQuantizer.quantize(plain, 8, Arena.ofAuto())).isSameAs(plain);
	}

}

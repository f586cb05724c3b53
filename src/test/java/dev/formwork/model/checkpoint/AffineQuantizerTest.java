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
	@CsvSource({ "8, F32, 128, 64, 0.501", "6, F16, 96, 32, 0.55", "6, F32, 64, 64, 0.501",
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

	@ParameterizedTest
	@CsvSource({ "128, 64", "96, 32" })
	void fourBitsKeepZeroAndTheLargestWeight(int columns, int groupSize) {
		Weights.Dense plain = this.random.dense(40, columns, FloatType.F32);
		for (int first = 0; first < 40 * columns; first += groupSize) {
			FloatType.F32.set(plain.data(), first, 0);
			FloatType.F32.set(plain.data(), first + 1, (first % 3 == 0) ? 1 : -1);
		}
		Weights.Affine quantized = (Weights.Affine) AffineQuantizer.quantize(plain, 4, Arena.ofAuto());
		for (int i = 0; i < 40 * columns; i++) {
			float step = FloatType.F32.get(quantized.scales(), i / groupSize);
			assertThat(step).isLessThan(0.15f);
			assertThat(quantized.get(i / columns, i % columns)).isCloseTo(plain.get(i / columns, i % columns),
					within((i % groupSize < 2) ? 1e-6f : 1.5f * step));
		}
	}

	@ParameterizedTest
	@CsvSource({ "embed_tokens, 4, 6", "model.embed_tokens, 8, 8", "lm_head, 4, 6", "lm_head, 0, 0",
			"embed_tokens_per_layer, 4, 4", "layers.0.mlp.gate, 6, 8", "layers.0.mlp.gate_proj, 4, 4",
			"layers.0.block_sparse_moe.router.layer, 4, 8", "layers.0.mlp.router, 4, 8" })
	void theHeadAndTheRoutersGetMoreBits(String module, int bits, int expected) {
		assertThat(MixedPrecision.bitsFor(module, bits)).isEqualTo(expected);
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

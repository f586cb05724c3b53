package dev.formwork.model.architecture;

import java.util.Arrays;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Cache;
import dev.formwork.model.Reference;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.mlx.Mlx;
import dev.formwork.tensor.mlx.TestMlx;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/** Published checkpoints run in 16 bits on MLX, where the exact tests use 32. */
class MlxHalfPrecisionTest {

	@ParameterizedTest
	@CsvSource({ "llama-4bit, F16, 0.05", "qwen3-8bit, F16, 0.05", "mistral, F16, 0.05", "llama-4bit, BF16, 0.4",
			"gemma3, BF16, 0.4", "gemma4-mixed, BF16, 0.4", "qwen35-4bit, BF16, 0.4", "lfm2-4bit, BF16, 0.4",
			"gpt-oss-mxfp4, BF16, 0.4" })
	void staysCloseToTheReference(String name, FloatType type, float tolerance) {
		Mlx mlx = TestMlx.load();
		Reference reference = Reference.read(name + "/expected.json");
		int[] prompt = reference.prompt();
		try (LanguageModel model = NetworkLoader.load(Reference.resource(name), (_) -> mlx.open(type), 0);
				Cache cache = model.newCache()) {
			Reference.logitsAfter(model, cache, Arrays.copyOf(prompt, prompt.length - 1));
			assertThat(Reference.logitsAfter(model, cache, prompt[prompt.length - 1]))
				.containsExactly(reference.logits()[4], within(tolerance));
		}
	}

}

package dev.formwork.model.architecture;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Cache;
import dev.formwork.model.LanguageModel.Pass;
import dev.formwork.model.LanguageModel.Step;
import dev.formwork.model.Reference;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.TestBackends;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.model.Reference.logitsAfter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

/** Each architecture on each backend, on tiny random checkpoints. */
@ParameterizedClass
@EnumSource(TestBackends.class)
class TransformerTest {

	/** The logits spread over several units, and a mistake moves them by tenths. */
	private static final float TOLERANCE = 2e-3f;

	@Parameter
	TestBackends backend;

	@ParameterizedTest
	@ValueSource(strings = { "llama", "qwen2", "qwen3", "mistral", "ministral3-multimodal", "gemma3",
			"gemma3-multimodal", "gemma4-small", "gemma4-multimodal", "gemma4-moe", "smollm3", "granite", "granitemoe",
			"phi3", "qwen3-moe", "qwen35", "qwen35-moe", "gpt-oss", "gpt-oss-blocks", "lfm2" })
	void matchesTransformers(String name) {
		try (LanguageModel model = load(name)) {
			Reference.read(name + "/expected.json").check(model, TOLERANCE);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "llama-4bit", "qwen3-8bit", "gemma4-mixed", "gemma4-moe-4bit", "smollm3-4bit",
			"granite-8bit", "granitemoe-4bit", "phi3-4bit", "qwen3-moe-8bit", "qwen35-4bit", "qwen35-moe-8bit",
			"gpt-oss-mxfp4", "lfm2-4bit" })
	void matchesMlxLm(String name) {
		try (LanguageModel model = load(name)) {
			Reference.read(name + "/expected.json").check(model, TOLERANCE);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "llama-4bit", "gemma3", "gemma4-small", "granitemoe", "qwen3-moe-8bit", "qwen35-moe",
			"lfm2", "gpt-oss-blocks" })
	void aMixedBatchGetsWhatEachSequenceWouldAlone(String name) {
		Reference reference = Reference.read(name + "/expected.json");
		int[] prompt = reference.prompt();
		try (LanguageModel model = load(name);
				Cache decoding = model.newCache();
				Cache prefilling = model.newCache();
				Cache whole = model.newCache()) {
			model.forward(List.of(new Step(decoding, Arrays.copyOf(prompt, 9), false))).close();
			float[][] rows = { new float[67], null, new float[67] };
			try (Pass pass = model.forward(List.of(new Step(decoding, new int[] { prompt[9] }, true),
					new Step(prefilling, Arrays.copyOf(prompt, 30), false), new Step(whole, prompt, true)))) {
				pass.readLogits(new int[][] { null, null, { 66, 5, 66 } }, rows);
			}
			assertThat(rows[0]).containsExactly(reference.logits()[2], within(TOLERANCE));
			assertThat(rows[2][5]).isCloseTo(reference.logits()[4][5], within(TOLERANCE));
			assertThat(rows[2][66]).isCloseTo(reference.logits()[4][66], within(TOLERANCE));
			assertThat(logitsAfter(model, prefilling, Arrays.copyOfRange(prompt, 30, 41)))
				.containsExactly(reference.logits()[3], within(TOLERANCE));
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "qwen3", "gemma4-small" })
	void aCachedPrefixGivesTheLogitsOfTheWholePrompt(String name) {
		Reference reference = Reference.read(name + "/expected.json");
		try (LanguageModel model = load(name); Cache original = model.newCache()) {
			logitsAfter(model, original, reference.prompt());
			try (Cache copy = original.copyPrefix(20)) {
				assertThat(logitsAfter(model, copy, Arrays.copyOfRange(reference.prompt(), 20, 41)))
					.containsExactly(reference.logits()[3], within(TOLERANCE));
			}
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "qwen35", "lfm2" })
	void aHybridIsCopiedAtItsSnapshotsAlone(String name) {
		Reference reference = Reference.read(name + "/expected.json");
		int[] prompt = reference.prompt();
		try (LanguageModel model = load(name); Cache original = model.newCache()) {
			for (int length : new int[] { 5, 10, 20, 30 }) {
				logitsAfter(model, original, Arrays.copyOfRange(prompt, original.length(), length));
				original.snapshot(length);
			}
			logitsAfter(model, original, 3, 1, 4);
			assertThat(IntStream.of(4, 5, 19, 20, 32, 33).map(original::restorable)).containsExactly(0, 5, 5, 20, 30,
					33);
			assertThatIllegalArgumentException().isThrownBy(() -> original.copyPrefix(10));
			for (int length : new int[] { 0, 5, 20, 30 }) {
				try (Cache copy = original.copyPrefix(length)) {
					assertThat(logitsAfter(model, copy, Arrays.copyOfRange(prompt, length, 41)))
						.containsExactly(reference.logits()[3], within(TOLERANCE));
				}
			}
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "llama-4bit", "gemma3", "gemma4-small", "qwen35", "lfm2" })
	void earlierRowsHaveTheLogitsOfShorterPrompts(String name) {
		Reference reference = Reference.read(name + "/expected.json");
		int[] prompt = reference.prompt();
		try (LanguageModel model = load(name); Cache first = model.newCache(); Cache second = model.newCache()) {
			float[][] rows = { new float[67], null, null, null, new float[67], new float[67] };
			try (Pass pass = model.forward(List.of(new Step(first, Arrays.copyOf(prompt, 13), true, 3),
					new Step(second, Arrays.copyOf(prompt, 42), true, 1)))) {
				pass.readLogits(new int[rows.length][], rows);
			}
			assertThat(rows[0]).containsExactly(reference.logits()[2], within(TOLERANCE));
			assertThat(rows[4]).containsExactly(reference.logits()[3], within(TOLERANCE));
		}
	}

	@Test
	void aRefusedBatchLeavesItsCachesUsable() {
		Reference reference = Reference.read("llama/expected.json");
		try (LanguageModel model = load("llama"); Cache good = model.newCache(); Cache bad = model.newCache()) {
			assertThatIllegalArgumentException()
				.isThrownBy(() -> model
					.forward(List.of(new Step(good, new int[] { 1 }, true), new Step(bad, new int[] { 67 }, true))))
				.withMessageContaining("no token 67");
			assertThat(logitsAfter(model, good, reference.prompt())).containsExactly(reference.logits()[4],
					within(TOLERANCE));
		}
	}

	private LanguageModel load(String name) {
		return NetworkLoader.load(Reference.resource(name), (_) -> this.backend.open(FloatType.F32), 0);
	}

}

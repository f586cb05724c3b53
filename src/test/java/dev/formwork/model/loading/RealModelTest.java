package dev.formwork.model.loading;

import java.util.List;
import java.util.Map;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Cache;
import dev.formwork.model.LoadedModel;
import dev.formwork.model.Reference;
import dev.formwork.model.hub.TestModels;
import dev.formwork.model.loading.ModelProperties.BackendChoice;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/** SmolLM2-135M-Instruct through the service, against {@code transformers}. */
class RealModelTest {

	private final Reference reference = Reference.read("smollm2-135m-expected.json");

	@Test
	void matchesTransformersFromTheConversationToTheGreedyTokens() {
		LoadedModel model = load(0, true);
		try (LanguageModel network = model.network()) {
			assertThat(model.chatFormat()
				.encode(List.of(Map.of("role", "user", "content",
						"Name three rivers in Europe, and say which is the longest.")), Map.of()))
				.isEqualTo(this.reference.prompt());
			this.reference.check(network, 0.01f);
		}
	}

	@Test
	void staysCloseWhenQuantizedToEightBits() {
		float[] row = logitsAfterPrompt(8, true);
		assertThat(this.reference.sample(row)).containsExactly(this.reference.logits()[2], within(0.8f))
			.isNotEqualTo(this.reference.logits()[2]);
		assertThat(Reference.argmax(row)).isEqualTo(this.reference.greedy()[0]);
	}

	/**
	 * The two roundings are bounded apart. That of the weights moves a logit by up to 2.6
	 * on any processor. That of the activations adds about 0.6, in a direction that
	 * depends on the vector width.
	 */
	@Test
	void choosesTheSameTokenInFloatsAndIntegersAtSixBits() {
		float[] inFloats = logitsAfterPrompt(6, false);
		float[] inIntegers = logitsAfterPrompt(6, true);
		assertThat(this.reference.sample(inFloats)).containsExactly(this.reference.logits()[2], within(2.8f));
		assertThat(this.reference.sample(inIntegers)).containsExactly(this.reference.sample(inFloats), within(1.2f))
			.isNotEqualTo(this.reference.sample(inFloats));
		assertThat(Reference.argmax(inFloats)).isEqualTo(this.reference.greedy()[0]);
		assertThat(Reference.argmax(inIntegers)).isEqualTo(this.reference.greedy()[0]);
	}

	private float[] logitsAfterPrompt(int quantize, boolean integerProducts) {
		try (LanguageModel network = load(quantize, integerProducts).network(); Cache cache = network.newCache()) {
			return Reference.logitsAfter(network, cache, this.reference.prompt());
		}
	}

	private static LoadedModel load(int quantize, boolean integerProducts) {
		String folder = TestModels.smallest().toString();
		return new ModelService(new ModelProperties(List.of(folder), BackendChoice.JVM, quantize, 0, integerProducts,
				new ModelProperties.MlxSettings(null)))
			.load(folder);
	}

}

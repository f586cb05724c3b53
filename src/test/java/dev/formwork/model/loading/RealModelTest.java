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
		LoadedModel model = load(0);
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
		try (LanguageModel network = load(8).network(); Cache cache = network.newCache()) {
			float[] row = Reference.logitsAfter(network, cache, this.reference.prompt());
			assertThat(this.reference.sample(row)).containsExactly(this.reference.logits()[2], within(0.8f))
				.isNotEqualTo(this.reference.logits()[2]);
			assertThat(Reference.argmax(row)).isEqualTo(this.reference.greedy()[0]);
		}
	}

	@Test
	void choosesTheSameTokenInIntegersAtSixBits() {
		try (LanguageModel network = load(6).network(); Cache cache = network.newCache()) {
			float[] row = Reference.logitsAfter(network, cache, this.reference.prompt());
			assertThat(this.reference.sample(row)).containsExactly(this.reference.logits()[2], within(2.5f));
			assertThat(Reference.argmax(row)).isEqualTo(this.reference.greedy()[0]);
		}
	}

	private static LoadedModel load(int quantize) {
		String folder = TestModels.smallest().toString();
		return new ModelService(new ModelProperties(List.of(folder), BackendChoice.JVM, quantize, 0, true,
				new ModelProperties.MlxSettings(null)))
			.load(folder);
	}

}

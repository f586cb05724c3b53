package dev.formwork.model.architecture;

import org.junit.jupiter.api.Test;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Cache;
import dev.formwork.model.Reference;
import dev.formwork.tensor.jvm.JvmBackend;

import static dev.formwork.model.Reference.logitsAfter;
import static org.assertj.core.api.Assertions.assertThat;

class SequenceCacheTest {

	@Test
	void aHybridsCacheTakesNoMoreThanItIsChargedAndFreesAll() {
		JvmBackend jvm = JvmBackend.open(1);
		try (LanguageModel model = NetworkLoader.load(Reference.resource("qwen35"), (_) -> jvm, 0)) {
			long weights = jvm.bytesInUse();
			try (Cache cache = model.newCache()) {
				for (int token = 0; token < 9; token++) {
					cache.snapshot(token);
					logitsAfter(model, cache, token);
				}
				assertThat(jvm.bytesInUse() - weights).isBetween(model.cacheBytes(9) + 1,
						model.cacheBytes(9) + cache.snapshotBytes());
			}
			assertThat(jvm.bytesInUse()).isEqualTo(weights);
		}
	}

}

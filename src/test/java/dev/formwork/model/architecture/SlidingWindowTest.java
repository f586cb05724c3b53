package dev.formwork.model.architecture;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Cache;
import dev.formwork.model.Reference;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.TestBackends;
import dev.formwork.tensor.jvm.JvmBackend;
import dev.formwork.tensor.mlx.TestMlx;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

import static dev.formwork.model.Reference.logitsAfter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

/**
 * Sliding layers forget between passes. So the logits of a sequence that is read in one
 * pass are those of a cache that forgets nothing.
 */
@ParameterizedClass
@EnumSource(TestBackends.class)
class SlidingWindowTest {

	private static final float TOLERANCE = 2e-3f;

	private static final int[] TOKENS = new Random(1).ints(1300, 0, 67).toArray();

	@Parameter
	TestBackends backend;

	@ParameterizedTest
	@ValueSource(strings = { "mistral", "gemma4-small", "gpt-oss" })
	void forgettingChangesNoLogit(String name) {
		try (LanguageModel model = load(name); Cache cache = model.newCache()) {
			// The first positions go in the pass that starts at 264, with a window of 9.
			for (int end : new int[] { 200, 262, 263, 264, 265, 266, 519, 521, 600 }) {
				assertThat(readTo(model, cache, end)).containsExactly(afresh(model, end), within(TOLERANCE));
			}
		}
	}

	@Test
	void aPrefixWhoseWindowIsGoneComesFromItsSnapshot() {
		try (LanguageModel model = load("gemma4-small")) {
			Cache cache = model.newCache();
			readTo(model, cache, 200);
			cache.snapshot(50);
			assertThat(cache.snapshotBytes()).isZero();
			readTo(model, cache, 400);
			cache.snapshot(300);
			readTo(model, cache, 600);
			readTo(model, cache, 610);
			assertThat(cache.snapshotBytes()).isPositive();
			assertThat(IntStream.of(49, 50, 299, 519, 520, 605).map(cache::restorable)).containsExactly(0, 50, 50, 300,
					520, 605);
			assertThatIllegalArgumentException().isThrownBy(() -> cache.copyPrefix(519));
			for (int length : new int[] { 0, 50, 300, 520, 610 }) {
				try (Cache copy = cache.copyPrefix(length)) {
					assertContinues(model, copy);
					readTo(model, copy, 900);
					assertContinues(model, copy);
					try (Cache second = copy.copyPrefix(copy.restorable(310))) {
						assertThat(second.length()).isEqualTo(Math.min(length, 300));
						assertContinues(model, second);
					}
				}
			}
			try (Cache taken = cache.takePrefix(300)) {
				assertContinues(model, taken);
			}
		}
	}

	@Test
	void snapshotsGiveWayFromTheEarliest() {
		try (LanguageModel model = load("gemma3"); Cache cache = model.newCache()) {
			for (int end : new int[] { 100, 300, 600, 610 }) {
				readTo(model, cache, end);
				cache.snapshot(Math.min(end, 300));
			}
			cache.shrinkSnapshots(cache.snapshotBytes() - 1);
			assertThat(IntStream.of(100, 300).map(cache::restorable)).containsExactly(0, 300);
		}
	}

	@Test
	void aLongSequenceTakesNoMoreThanItIsChargedAndThatStopsGrowing() {
		Backend opened = this.backend.open(FloatType.F32);
		LongSupplier inUse = (opened instanceof JvmBackend jvm) ? jvm::bytesInUse
				: () -> TestMlx.load().memory().active();
		try (LanguageModel model = NetworkLoader.load(Reference.resource("mistral"), (_) -> opened, 0)) {
			assertThat(model.cacheBytes(100_000)).isEqualTo(model.cacheBytes(600));
			long weights = inUse.getAsLong();
			try (Cache cache = model.newCache()) {
				for (int end = 100; end <= TOKENS.length; end += 100) {
					readTo(model, cache, end);
				}
				assertThat(inUse.getAsLong() - weights).isBetween(1L, model.cacheBytes(TOKENS.length));
			}
		}
	}

	@Test
	void theAttentionOfGemma4At12BHolds64000TokensIn2Gb(@TempDir Path folder) throws IOException {
		writeNarrowGemma(folder);
		try (LanguageModel model = NetworkLoader.load(folder, this.backend::open, 0)) {
			assertThat(model.cacheBytes(64_000)).isBetween(64_000L * 8 * 2 * 512 * 2, 2_000_000_000L);
		}
	}

	/** The published layers, heads and window, on a residual stream of 8 zeros. */
	private static void writeNarrowGemma(Path folder) throws IOException {
		Files.writeString(folder.resolve("config.json"),
				"""
						{"model_type": "gemma4_unified_text", "num_hidden_layers": 48, "num_attention_heads": 16,
						 "sliding_window": 1024, "attention_k_eq_v": true, "max_position_embeddings": 262144,
						 "vocab_size": 8, "hidden_size": 8, "intermediate_size": 8, "hidden_size_per_layer_input": 0,
						 "rope_parameters": {"full_attention": {"rope_theta": 1e6}, "sliding_attention": {"rope_theta": 1e4}}}""");
		Map<String, List<Integer>> shapes = new LinkedHashMap<>(
				Map.of("model.embed_tokens.weight", List.of(8, 8), "model.norm.weight", List.of(8)));
		for (int i = 0; i < 48; i++) {
			String layer = "model.layers." + i + ".";
			boolean sliding = (i + 1) % 6 != 0;
			int headSize = sliding ? 256 : 512;
			shapes.put(layer + "layer_scalar", List.of(1));
			for (String norm : List.of("input", "post_attention", "pre_feedforward", "post_feedforward")) {
				shapes.put(layer + norm + "_layernorm.weight", List.of(8));
			}
			for (String projection : List.of("gate", "up", "down")) {
				shapes.put(layer + "mlp." + projection + "_proj.weight", List.of(8, 8));
			}
			shapes.put(layer + "self_attn.q_norm.weight", List.of(headSize));
			shapes.put(layer + "self_attn.k_norm.weight", List.of(headSize));
			shapes.put(layer + "self_attn.q_proj.weight", List.of(16 * headSize, 8));
			shapes.put(layer + "self_attn.o_proj.weight", List.of(8, 16 * headSize));
			shapes.put(layer + "self_attn.k_proj.weight", List.of(sliding ? 8 * headSize : headSize, 8));
			if (sliding) {
				shapes.put(layer + "self_attn.v_proj.weight", List.of(8 * headSize, 8));
			}
		}
		Map<String, Object> header = new LinkedHashMap<>();
		int end = 0;
		for (Map.Entry<String, List<Integer>> tensor : shapes.entrySet()) {
			int start = end;
			end += tensor.getValue().stream().reduce(Short.BYTES, Math::multiplyExact);
			header.put(tensor.getKey(),
					Map.of("dtype", "BF16", "shape", tensor.getValue(), "data_offsets", List.of(start, end)));
		}
		byte[] json = JsonMapper.shared().writeValueAsBytes(header);
		ByteBuffer file = ByteBuffer.allocate(Long.BYTES + json.length + end).order(ByteOrder.LITTLE_ENDIAN);
		Files.write(folder.resolve("model.safetensors"), file.putLong(json.length).put(json).array());
	}

	private LanguageModel load(String name) {
		return NetworkLoader.load(Reference.resource(name), (_) -> this.backend.open(FloatType.F32), 0);
	}

	/** One token more: it sees all of the window that the cache was left with. */
	private static void assertContinues(LanguageModel model, Cache cache) {
		int end = cache.length() + 1;
		assertThat(readTo(model, cache, end)).containsExactly(afresh(model, end), within(TOLERANCE));
	}

	private static float[] readTo(LanguageModel model, Cache cache, int end) {
		return logitsAfter(model, cache, Arrays.copyOfRange(TOKENS, cache.length(), end));
	}

	private static float[] afresh(LanguageModel model, int end) {
		try (Cache cache = model.newCache()) {
			return readTo(model, cache, end);
		}
	}

}

package dev.formwork.model.architecture;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.ModelException;
import dev.formwork.model.Reference;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.jvm.JvmBackend;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

/** Checkpoints that are unsupported, damaged or merely odd. */
class NetworkLoaderTest {

	@TempDir
	Path folder;

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					mistral      | {"model_type": "mamba"}                             | architecture 'mamba'
					mistral      | {"model_type": null}                                | model_type in config.json
					mistral      | {"quantization_config": {"quant_method": "awq"}}    | quantized with awq
					llama-4bit   | {"quantization": {"mode": "nvfp4"}}                 | quantized with nvfp4
					qwen35       | {"output_gate_type": "sigmoid"}                     | output_gate_type to "sigmoid"
					lfm2         | {"conv_L_cache": 4}                                 | config.json implies [40, 1, 4]
					lfm2         | {"full_attn_idxs": "one"}                           | a list of whole numbers
					lfm2         | {"full_attn_idxs": [0]}                             | lack layers.0.self_attn.q_proj
					gpt-oss      | {"num_local_experts": 3}                            | config.json implies [3, 40]
					gemma4-small | {"enable_moe_block": true}                          | no num_experts
					granitemoe   | {"num_experts_per_tok": 7}                          | to 7 experts, but there are only 6
					granitemoe   | {"num_local_experts": 5}                            | config.json implies [5, 48, 40]
					granite      | {"logits_scaling": 0}                               | logits_scaling to 0
					smollm3      | {"no_rope_layers": [1]}                             | a list of 4 numbers
					phi3         | {"partial_rotary_factor": 0.5}                      | a list of 4 numbers
					mistral      | {"rope_scaling": {"rope_type": "longrope"}}         | of the type longrope
					mistral      | {"rope_scaling": {"type": "linear"}}                | no factor
					mistral      | {"rope_scaling": {"type": "linear", "factor": 0}}   | no usable frequencies
					mistral      | {"hidden_act": "relu"}                              | hidden_act to "relu"
					gemma3       | {"attn_logit_softcapping": 50}                      | attn_logit_softcapping to 50
					mistral      | {"hidden_size": "wide"}                             | "wide" for hidden_size
					mistral      | {"num_hidden_layers": null}                         | no num_hidden_layers
					mistral      | {"head_dim": 2000000000}                            | 2000000000 for head_dim
					mistral      | {"head_dim": 5}                                     | head of 5 columns
					mistral      | {"num_hidden_layers": 3}                            | lack layers.2.self_attn.q_proj
					mistral      | {"num_hidden_layers": 1}                            | more layers than the 1
					mistral      | {"hidden_size": 80}                                 | [40, 40], but config.json implies [80, 80]
					qwen3        | {"tie_word_embeddings": false}                      | lack lm_head.weight
					gemma3       | {"layer_types": ["linear_attention"]}               | for layer_types
					gemma4-small | {"num_kv_shared_layers": 4}                         | no cache to read
					""")
	void namesWhatIsWrongWithAConfig(String checkpoint, String change, String message) throws IOException {
		copy(checkpoint);
		Path file = this.folder.resolve("config.json");
		ObjectNode config = (ObjectNode) JsonMapper.shared().readTree(file);
		Files.writeString(file, config.setAll((ObjectNode) JsonMapper.shared().readTree(change)).toString());
		assertRefused().withMessageContaining(message);
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 5, 100, 20_000 })
	void namesAFileThatIsCutShort(int length) throws IOException {
		copy("mistral");
		editWeights((bytes) -> Arrays.copyOf(bytes, length));
		assertRefused().withMessageContaining("model.safetensors is damaged");
	}

	@Test
	void namesAPointerThatStandsInForTheWeights() throws IOException {
		copy("mistral");
		editWeights((_) -> "version https://git-lfs.github.com/spec/v1\n".getBytes(StandardCharsets.UTF_8));
		assertRefused().withMessageContaining("model.safetensors is damaged");
	}

	@Test
	void namesATypeThatItCannotRead() throws IOException {
		copy("qwen2");
		editWeights((bytes) -> new String(bytes, StandardCharsets.ISO_8859_1).replace("\"F16\"", "\"I16\"")
			.getBytes(StandardCharsets.ISO_8859_1));
		assertRefused().withMessageContaining("model.embed_tokens.weight is stored as I16");
	}

	@Test
	void noDamageToAHeaderGetsPastAsAnotherKindOfError() throws IOException {
		copy("llama-4bit");
		byte[] whole = Files.readAllBytes(this.folder.resolve("model.safetensors"));
		Random random = new Random(2);
		int refused = 0;
		for (int i = 0; i < 150; i++) {
			byte[] damaged = whole.clone();
			damaged[random.nextInt(4000)] = (byte) "0123456789-\",[x".charAt(random.nextInt(15));
			editWeights((_) -> damaged);
			Throwable thrown = catchThrowable(() -> load().close());
			if (thrown != null) {
				assertThat(thrown).isInstanceOf(ModelException.class);
				refused++;
			}
		}
		assertThat(refused).isGreaterThan(100);
	}

	@Test
	void namesAMissingShard() throws IOException {
		copy("llama");
		Files.delete(this.folder.resolve("model-00002-of-00002.safetensors"));
		assertRefused().withMessageContaining("names model-00002-of-00002.safetensors");
	}

	@Test
	void readsShardsDespiteAStaleIndex() throws IOException {
		copy("llama");
		Files.writeString(this.folder.resolve("model.safetensors.index.json"),
				"{\"weight_map\": {\"lm_head.weight\": \"model-00001-of-00005.safetensors\"}}");
		try (LanguageModel model = load()) {
			Reference.read("llama/expected.json").check(model, 0.01f);
		}
	}

	@Test
	void namesWhatAFolderLacks() throws IOException {
		assertRefused().withMessageContaining("has no config.json");
		copy("mistral");
		Files.move(this.folder.resolve("model.safetensors"), this.folder.resolve("model.gguf"));
		assertRefused().withMessageContaining("has no model.safetensors").withMessageContaining("GGUF");
	}

	@Test
	void refusesWeightsLargerThanMemoryBeforeCopyingThem() {
		List<String> calls = new ArrayList<>();
		Backend small = (Backend) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Backend.class },
				(_, method, _) -> {
					calls.add(method.getName());
					return Map.of("name", "small", "memoryLimit", 1000L).get(method.getName());
				});
		assertThatExceptionOfType(ModelException.class)
			.isThrownBy(() -> NetworkLoader.load(Reference.resource("mistral"), (_) -> small, 0))
			.withMessageContaining("of memory, and the small backend has")
			.withMessageContaining("formwork.quantize");
		assertThat(calls).doesNotContain("matrix").endsWith("close");
	}

	@Test
	void quantizingOnLoadShrinksPlainWeightsAndLeavesQuantizedOnes() {
		assertThat(bytesInUse("llama-4bit", 8)).isEqualTo(bytesInUse("llama-4bit", 0));
		assertThat(bytesInUse("gemma4-mixed", 4)).isLessThan(bytesInUse("gemma4-mixed", 8));
		assertThat(bytesInUse("gemma4-mixed", 8)).isLessThan(bytesInUse("gemma4-mixed", 0));
	}

	private static long bytesInUse(String checkpoint, int bits) {
		JvmBackend backend = JvmBackend.open(1);
		try (LanguageModel _ = NetworkLoader.load(Reference.resource(checkpoint), (_) -> backend, bits)) {
			return backend.bytesInUse();
		}
	}

	private void copy(String checkpoint) throws IOException {
		FileSystemUtils.copyRecursively(Reference.resource(checkpoint), this.folder);
	}

	private void editWeights(UnaryOperator<byte[]> edit) throws IOException {
		Path file = this.folder.resolve("model.safetensors");
		Files.write(file, edit.apply(Files.readAllBytes(file)));
	}

	private LanguageModel load() {
		return NetworkLoader.load(this.folder, (_) -> JvmBackend.open(1), 0);
	}

	private ThrowableAssertAlternative<ModelException> assertRefused() {
		return assertThatExceptionOfType(ModelException.class).isThrownBy(this::load);
	}

}

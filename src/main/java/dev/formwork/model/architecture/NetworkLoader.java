package dev.formwork.model.architecture;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongConsumer;

import dev.formwork.model.ModelException;
import dev.formwork.model.checkpoint.Checkpoint;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.support.Internal;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the network in a folder on a backend. */
@Internal
public final class NetworkLoader {

	private static final Logger LOG = LoggerFactory.getLogger(NetworkLoader.class);

	private NetworkLoader() {
	}

	/** Refuses what {@code config.json} alone shows to be unsupported. */
	public static void requireSupported(Path folder) {
		var _ = architecture(ModelConfig.read(folder));
	}

	/** The context that {@code config.json} names, or 0. */
	public static int declaredContextLength(Path folder) {
		return ModelConfig.read(folder).count("max_position_embeddings", 0);
	}

	/**
	 * Loads the weights and builds the network.
	 * @param backends opens the backend, given the type that the model computes in
	 * @param quantizeBits what plain matrices are quantized to, or 0
	 */
	public static Transformer load(Path folder, Function<FloatType, Backend> backends, int quantizeBits) {
		return load(folder, backends, quantizeBits, (_) -> {
		});
	}

	/**
	 * As {@link #load(Path, Function, int)}, within a budget.
	 * @param reserve is given the size of the weights, and returns when there is room
	 */
	public static Transformer load(Path folder, Function<FloatType, Backend> backends, int quantizeBits,
			LongConsumer reserve) {
		ModelConfig config = ModelConfig.read(folder);
		String modelType = config.text("model_type", "");
		Function<Modules, Architecture> architecture = architecture(config);
		try (Checkpoint checkpoint = new Checkpoint(folder, config)) {
			reserve.accept(checkpoint.bytes(quantizeBits));
			// The activations of these families outgrow half floats.
			boolean overflows = modelType.matches("gemma.*|gpt_oss") && checkpoint.floatType() == FloatType.F16;
			Backend backend = backends.apply(overflows ? FloatType.BF16 : checkpoint.floatType());
			try {
				requireRoom(checkpoint.bytes(quantizeBits), backend);
				Architecture model = architecture.apply(new Modules(checkpoint, backend, quantizeBits));
				checkUnused(checkpoint.unused(), model.layers().size());
				return new Transformer(backend, model);
			}
			catch (RuntimeException | Error ex) {
				backend.close();
				throw ex;
			}
		}
	}

	private static Function<Modules, Architecture> architecture(ModelConfig config) {
		refuseOtherQuantizations(config.section("quantization"));
		refuseOtherQuantizations(config.section("quantization_config"));
		String modelType = config.text("model_type", "");
		return switch (modelType) {
			case "llama" -> (modules) -> new Llama(modules).load();
			case "mistral", "ministral", "ministral3" -> (modules) -> new Mistral(modules).load();
			case "qwen2", "qwen3", "qwen3_moe" -> (modules) -> new Qwen(modules).load();
			case "qwen3_5", "qwen3_5_text", "qwen3_5_moe", "qwen3_5_moe_text" ->
				(modules) -> new Qwen35(modules).load();
			case "gpt_oss" -> (modules) -> new GptOss(modules).load();
			case "lfm2" -> (modules) -> new Lfm2(modules).load();
			case "smollm3" -> (modules) -> new SmolLm3(modules).load();
			case "granite", "granitemoe" -> (modules) -> new Granite(modules).load();
			case "phi3" -> (modules) -> new Phi3(modules).load();
			case "gemma3", "gemma3_text" -> Gemma3::load;
			case "gemma4", "gemma4_text", "gemma4_unified", "gemma4_unified_text" -> Gemma4::load;
			default -> throw new ModelException("The architecture '" + modelType + "' (model_type in config.json)"
					+ " is not supported. Llama, Mistral, Qwen2, Qwen3, Qwen 3.5, gpt-oss, LFM2, SmolLM3, Granite, Phi-3,"
					+ " Gemma 3 and Gemma 4 are");
		};
	}

	private static void refuseOtherQuantizations(ModelConfig quantization) {
		String method = quantization.text("quant_method", quantization.text("mode", "affine"));
		if (!method.equals("affine") && !method.equals("mxfp4")) {
			throw new ModelException("The checkpoint is quantized with " + method + ", which is not supported:"
					+ " use MXFP4, MLX's affine quantization, or the original weights with formwork.quantize");
		}
	}

	private static void checkUnused(List<String> unused, int layers) {
		if (unused.stream().anyMatch((name) -> name.startsWith("layers." + layers + "."))) {
			throw new ModelException("The weights have more layers than the " + layers + " in config.json");
		}
		if (!unused.isEmpty()) {
			LOG.warn("The checkpoint has {} tensors that its architecture does not use, such as {}", unused.size(),
					unused.getFirst());
		}
	}

	private static void requireRoom(long bytes, Backend backend) {
		if (bytes > backend.memoryLimit()) {
			throw new ModelException(String.format(Locale.ROOT,
					"The weights need %,d MiB of memory, and the %s backend has %,d MiB."
							+ " Choose a smaller or a quantized model, or set formwork.quantize",
					bytes >> 20, backend.name(), backend.memoryLimit() >> 20));
		}
	}

}

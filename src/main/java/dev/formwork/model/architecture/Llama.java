package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

import dev.formwork.model.architecture.Modules.FeedForward;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Llama, and the families that differ from it in one detail each: Mistral has
 * sliding-window attention, Qwen2 has biases, and Qwen3 normalizes its queries and keys.
 */
final class Llama {

	private Llama() {
	}

	static Architecture llama(Modules modules) {
		return load(modules, (_) -> false, false);
	}

	static Architecture mistral(Modules modules) {
		return load(modules, (_) -> true, false);
	}

	static Architecture qwen2(Modules modules) {
		return load(modules, qwenSliding(modules.config()), false);
	}

	static Architecture qwen3(Modules modules) {
		return load(modules, qwenSliding(modules.config()), true);
	}

	private static IntPredicate qwenSliding(ModelConfig config) {
		return (layer) -> config.flag("use_sliding_window", false) && layer >= config.count("max_window_layers", 28);
	}

	private static Architecture load(Modules modules, IntPredicate slidingByDefault, boolean normsHeads) {
		ModelConfig config = modules.config();
		config.refuse("hidden_act", !config.text("hidden_act", "silu").equals("silu"));
		config.refuse("partial_rotary_factor", config.number("partial_rotary_factor", 1) != 1);
		config.refuse("rope_traditional", config.flag("rope_traditional", false));
		int width = config.size("hidden_size");
		int count = config.size("num_hidden_layers");
		int heads = config.size("num_attention_heads", 32);
		int headSize = config.size("head_dim", width / heads);
		int queryWidth = heads * headSize;
		int keyWidth = config.size("num_key_value_heads", heads) * headSize;
		ModelConfig ropeParameters = config.section(config.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
		RopeScaling rope = RopeScaling.read(ropeParameters,
				config.section("rope_parameters").number("rope_theta", config.number("rope_theta", 10_000)), headSize);
		IntPredicate sliding = config.slidingLayers(count, slidingByDefault);

		List<Architecture.Layer> layers = new ArrayList<>();
		for (int i = 0; i < count; i++) {
			String name = "layers." + i + ".";
			RmsNorm queryNorm = normsHeads ? modules.norm(name + "self_attn.q_norm", headSize) : null;
			RmsNorm keyNorm = normsHeads ? modules.norm(name + "self_attn.k_norm", headSize) : null;
			SelfAttention attention = new SelfAttention(modules.linear(name + "self_attn.q_proj", width, queryWidth),
					queryNorm,
					new SelfAttention.Writer(modules.linear(name + "self_attn.k_proj", width, keyWidth), keyNorm,
							modules.linear(name + "self_attn.v_proj", width, keyWidth), null),
					modules.linear(name + "self_attn.o_proj", queryWidth, width), rope.rope(),
					rope.scoreFactor() / (float) Math.sqrt(headSize),
					sliding.test(i) ? config.size("sliding_window", SelfAttention.NO_WINDOW) : SelfAttention.NO_WINDOW,
					i);
			layers.add(new Layer(modules.norm(name + "input_layernorm", width), attention,
					modules.norm(name + "post_attention_layernorm", width),
					modules.feedForward(name + "mlp", width, Activation.SILU)));
		}
		Matrix embedding = modules.table("embed_tokens", width);
		return new Architecture(embedding, 1, null, layers, modules.norm("norm", width), modules.head(embedding, true),
				0, contextLength(config, ropeParameters));
	}

	private static int contextLength(ModelConfig config, ModelConfig ropeParameters) {
		// Ministral 3 rescales its queries, but only past its original context.
		if (ropeParameters.number("llama_4_scaling_beta", 0) > 0) {
			return ropeParameters.size("original_max_position_embeddings");
		}
		return config.size("max_position_embeddings", 2048);
	}

	private record Layer(RmsNorm inputNorm, SelfAttention attention, RmsNorm postAttentionNorm,
			FeedForward mlp) implements Architecture.Layer {

		@Override
		public Tensor finish(Scope scope, Tensor x, Tensor attended, @Nullable Tensor layerInputs) {
			Tensor h = scope.add(x, attended);
			return scope.add(h, this.mlp.apply(scope, this.postAttentionNorm.apply(scope, h)));
		}

	}

}

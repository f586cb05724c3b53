package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;

import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Gemma 3: a norm on both sides of each block, and mostly sliding layers with a rotary
 * embedding of their own. Its published configs leave out whatever equals the defaults of
 * {@code transformers}, so the fallbacks here have to be those.
 */
final class Gemma3 {

	private Gemma3() {
	}

	static Architecture load(Modules modules) {
		ModelConfig config = modules.config();
		refuseVariants(config);
		config.refuse("use_bidirectional_attention", config.flag("use_bidirectional_attention", false));
		int width = config.size("hidden_size", 2304);
		int count = config.size("num_hidden_layers", 26);
		int headSize = config.size("head_dim", 256);
		int queryWidth = config.size("num_attention_heads", 8) * headSize;
		int keyWidth = config.size("num_key_value_heads", 4) * headSize;
		int pattern = config.size("sliding_window_pattern", config.size("_sliding_window_pattern", 6));
		IntPredicate sliding = config.slidingLayers(count, (layer) -> (layer + 1) % pattern != 0);
		ModelConfig ropes = config.section("rope_parameters");
		RopeScaling localRope = RopeScaling.read(ropes.section("sliding_attention"),
				config.number("rope_local_base_freq", 10_000), headSize);
		RopeScaling globalRope = RopeScaling.read(
				ropes.has("full_attention") ? ropes.section("full_attention") : config.section("rope_scaling"),
				config.number("rope_theta", 1_000_000), headSize);

		List<Architecture.Layer> layers = new ArrayList<>();
		for (int i = 0; i < count; i++) {
			String name = "layers." + i + ".";
			RopeScaling rope = sliding.test(i) ? localRope : globalRope;
			SelfAttention attention = new SelfAttention(modules.linear(name + "self_attn.q_proj", width, queryWidth),
					modules.offsetNorm(name + "self_attn.q_norm", headSize),
					new SelfAttention.Writer(modules.linear(name + "self_attn.k_proj", width, keyWidth),
							modules.offsetNorm(name + "self_attn.k_norm", headSize),
							modules.linear(name + "self_attn.v_proj", width, keyWidth), null),
					modules.linear(name + "self_attn.o_proj", queryWidth, width), rope.rope(),
					rope.scoreFactor() / (float) Math.sqrt(config.number("query_pre_attn_scalar", 256)),
					sliding.test(i) ? config.size("sliding_window", 4096) : SelfAttention.NO_WINDOW, i);
			Function<String, RmsNorm> norms = (norm) -> modules.offsetNorm(name + norm, width);
			layers.add(Layer.of(attention, feedForward(modules, name, width, norms), norms));
		}
		Matrix embedding = modules.table("embed_tokens", width);
		return new Architecture(embedding, (float) Math.sqrt(width), null, layers, modules.offsetNorm("norm", width),
				modules.head(embedding), 1, (float) config.number("final_logit_softcapping", 0),
				config.size("max_position_embeddings", 131_072));
	}

	/** A layer's feed-forward network, with the norm in front of it. */
	static Mlp feedForward(Modules modules, String layer, int width, Function<String, RmsNorm> norms) {
		RmsNorm norm = norms.apply("pre_feedforward_layernorm");
		Mlp network = modules.feedForward(layer + "mlp", width, Activation.GELU_TANH);
		return (scope, x) -> network.apply(scope, norm.apply(scope, x));
	}

	static void refuseVariants(ModelConfig config) {
		config.refuse("hidden_activation",
				!config.text("hidden_activation", "gelu_pytorch_tanh").equals("gelu_pytorch_tanh"));
		config.refuse("attn_logit_softcapping", config.has("attn_logit_softcapping"));
	}

	record Layer(RmsNorm inputNorm, Mixer mixer, RmsNorm postAttentionNorm, Mlp mlp,
			RmsNorm postFeedForwardNorm) implements Architecture.Layer {

		/**
		 * @param mlp has its own norm in front
		 */
		static Layer of(SelfAttention attention, Mlp mlp, Function<String, RmsNorm> norms) {
			return new Layer(norms.apply("input_layernorm"), attention, norms.apply("post_attention_layernorm"), mlp,
					norms.apply("post_feedforward_layernorm"));
		}

		@Override
		public Tensor finish(Scope scope, Tensor x, Tensor mixed, @Nullable Tensor layerInputs) {
			Tensor h = scope.add(x, this.postAttentionNorm.apply(scope, mixed));
			Tensor fed = this.mlp.apply(scope, h);
			return scope.add(h, this.postFeedForwardNorm.apply(scope, fed));
		}

	}

}

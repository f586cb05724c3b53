package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;

import dev.formwork.model.ModelException;
import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.model.checkpoint.Checkpoint;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * The text model of Gemma 4. Unlike Gemma 3, its full-attention layers have larger heads
 * with partial rotary embedding, and may use the key projection for values too. The small
 * sizes add per-layer embeddings, and their last layers share the KV caches of earlier
 * ones. The 26B has experts.
 * <p>
 * Configs state the heads of the full-attention layers in more than one way, so their
 * size and count are taken from the weights.
 */
final class Gemma4 {

	private final Modules modules;

	private final ModelConfig config;

	private final int width;

	private final int count;

	private final int inputWidth;

	private final Map<Boolean, RopeScaling> ropeBySliding = new HashMap<>();

	private final Map<Boolean, Integer> lastWriterBySliding = new HashMap<>();

	private Gemma4(Modules modules) {
		this.modules = modules;
		this.config = modules.config();
		this.width = this.config.size("hidden_size", 2304);
		this.count = this.config.size("num_hidden_layers", 30);
		this.inputWidth = this.config.count("hidden_size_per_layer_input",
				modules.checkpoint().has("embed_tokens_per_layer.weight") ? 256 : 0);
	}

	static Architecture load(Modules modules) {
		ModelConfig config = modules.config();
		Gemma3.refuseVariants(config);
		config.refuse("use_bidirectional_attention", config.text("use_bidirectional_attention", "").equals("all"));
		return new Gemma4(modules).load();
	}

	private Architecture load() {
		IntPredicate sliding = this.config.slidingLayers(this.count, (layer) -> (layer + 1) % 6 != 0);
		List<Architecture.Layer> layers = new ArrayList<>();
		for (int i = 0; i < this.count; i++) {
			layers.add(layer(i, sliding.test(i) && i < this.count - 1));
		}
		Matrix embedding = this.modules.table("embed_tokens", this.width);
		return new Architecture(embedding, (float) Math.sqrt(this.width), (this.inputWidth > 0) ? layerInputs() : null,
				layers, this.modules.norm("norm", this.width), this.modules.head(embedding), 1,
				(float) this.config.number("final_logit_softcapping", 0),
				this.config.size("max_position_embeddings", 131_072));
	}

	private Layer layer(int index, boolean sliding) {
		String name = "layers." + index + ".";
		Function<String, RmsNorm> norms = (norm) -> this.modules.norm(name + norm, this.width);
		Mlp dense = Gemma3.feedForward(this.modules, name, this.width, norms);
		Gemma3.Layer core = Gemma3.Layer.of(attention(name + "self_attn.", index, sliding),
				this.config.flag("enable_moe_block", false) ? withExperts(dense, name, norms) : dense, norms);
		InputGate gate = (this.inputWidth == 0) ? null
				: new InputGate(index * this.inputWidth,
						this.modules.linear(name + "per_layer_input_gate", this.width, this.inputWidth),
						this.modules.linear(name + "per_layer_projection", this.inputWidth, this.width),
						this.modules.norm(name + "post_per_layer_input_norm", this.width));
		return new Layer(core, gate, this.modules.checkpoint().vector(name + "layer_scalar", 1)[0]);
	}

	/** The experts run beside the dense network, each with norms of its own. */
	private Mlp withExperts(Mlp dense, String layer, Function<String, RmsNorm> norms) {
		Checkpoint checkpoint = this.modules.checkpoint();
		Experts.Shape shape = new Experts.Shape(this.config.size("num_experts"), this.width,
				this.config.size("moe_intermediate_size"));
		String name = layer + "experts.";
		Experts.Projections projections = checkpoint.has(name + "switch_glu.up_proj.weight")
				? Experts.Projections.stacked(this.modules, name + "switch_glu", shape)
				: Experts.Projections.fused(this.modules, name + "gate_up_proj", name + "down_proj", shape);
		Tensor scales = this.modules.backend()
			.constant(checkpoint.vector(layer + "router.per_expert_scale", shape.count()));
		Experts experts = new Experts(this.modules.linear(layer + "router.proj", this.width, shape.count()),
				this.config.size("top_k_experts"), true, scales, projections, Activation.GELU_TANH);
		float[] routerWeight = checkpoint.vector(layer + "router.scale", this.width);
		for (int i = 0; i < this.width; i++) {
			routerWeight[i] /= (float) Math.sqrt(this.width);
		}
		RmsNorm beforeRouter = this.modules.norm(routerWeight);
		RmsNorm beforeExperts = norms.apply("pre_feedforward_layernorm_2");
		RmsNorm afterDense = norms.apply("post_feedforward_layernorm_1");
		RmsNorm afterExperts = norms.apply("post_feedforward_layernorm_2");
		return (scope, x) -> scope.add(afterDense.apply(scope, dense.apply(scope, x)), afterExperts.apply(scope,
				experts.apply(scope, beforeRouter.apply(scope, x), beforeExperts.apply(scope, x))));
	}

	private SelfAttention attention(String name, int index, boolean sliding) {
		int headSize = this.modules.checkpoint().vectorLength(name + "q_norm.weight");
		int queryWidth = this.config.size("num_attention_heads", 8) * headSize;
		SelfAttention.Writer writer = null;
		if (index < this.count - this.config.count("num_kv_shared_layers", 0)) {
			writer = writer(name, headSize, sliding);
			this.lastWriterBySliding.put(sliding, index);
		}
		else {
			// The first releases stored these although no layer reads them.
			this.modules.checkpoint().ignore(name + "k_");
			this.modules.checkpoint().ignore(name + "v_");
		}
		Integer cacheLayer = this.lastWriterBySliding.get(sliding);
		if (cacheLayer == null) {
			throw new ModelException("num_kv_shared_layers in config.json leaves layer " + index + " no cache to read");
		}
		RopeScaling rope = this.ropeBySliding.computeIfAbsent(sliding, (_) -> rope(sliding, headSize));
		return new SelfAttention(this.modules.linear(name + "q_proj", this.width, queryWidth),
				this.modules.norm(name + "q_norm", headSize), writer,
				this.modules.linear(name + "o_proj", queryWidth, this.width), rope.rope(), rope.scoreFactor(),
				sliding ? this.config.size("sliding_window") : SelfAttention.NO_WINDOW, cacheLayer);
	}

	private SelfAttention.Writer writer(String name, int headSize, boolean sliding) {
		int keyWidth = this.modules.checkpoint().rows(name + "k_proj") / headSize * headSize;
		boolean valuesAreKeys = !sliding && this.config.flag("attention_k_eq_v", false);
		return new SelfAttention.Writer(this.modules.linear(name + "k_proj", this.width, keyWidth),
				this.modules.norm(name + "k_norm", headSize),
				valuesAreKeys ? null : this.modules.linear(name + "v_proj", this.width, keyWidth),
				this.modules.unweightedNorm(headSize));
	}

	private RopeScaling rope(boolean sliding, int headSize) {
		ModelConfig parameters = this.config.section("rope_parameters")
			.section(sliding ? "sliding_attention" : "full_attention");
		return RopeScaling.read(parameters, parameters.number("rope_theta"), headSize);
	}

	private Architecture.LayerInputs layerInputs() {
		Matrix table = this.modules.table("embed_tokens_per_layer", this.count * this.inputWidth);
		Linear projection = this.modules.linear("per_layer_model_projection", this.width, this.count * this.inputWidth);
		RmsNorm norm = this.modules.norm("per_layer_projection_norm", this.inputWidth);
		float tableScale = (float) Math.sqrt(this.inputWidth);
		float projectionScale = (float) (1 / Math.sqrt(this.width));
		return (scope, tokens, embedded) -> {
			Tensor own = scope.scale(scope.embed(table, tokens), tableScale);
			Tensor projected = norm.apply(scope, scope.scale(projection.apply(scope, embedded), projectionScale));
			return scope.scale(scope.add(own, projected), (float) Math.sqrt(0.5));
		};
	}

	/** Adds a layer's per-layer embedding to the residual stream, through a gate. */
	private record InputGate(int firstColumn, Linear gate, Linear projection, RmsNorm norm) {

		Tensor apply(Scope scope, Tensor x, Tensor layerInputs) {
			Tensor input = scope.sliceColumns(layerInputs, this.firstColumn, this.gate.weight().rows());
			Tensor gated = scope.gate(Activation.GELU_TANH, this.gate.apply(scope, x), input);
			return scope.add(x, this.norm.apply(scope, this.projection.apply(scope, gated)));
		}

	}

	private record Layer(Gemma3.Layer core, @Nullable InputGate inputGate,
			float layerScalar) implements Architecture.Layer {

		@Override
		public RmsNorm inputNorm() {
			return this.core.inputNorm();
		}

		@Override
		public Mixer mixer() {
			return this.core.mixer();
		}

		@Override
		public Tensor finish(Scope scope, Tensor x, Tensor mixed, @Nullable Tensor layerInputs) {
			Tensor h = this.core.finish(scope, x, mixed, null);
			if (this.inputGate != null && layerInputs != null) {
				h = this.inputGate.apply(scope, h, layerInputs);
			}
			return scope.scale(h, this.layerScalar);
		}

	}

}

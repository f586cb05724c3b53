package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Llama: attention and a gated feed-forward network, each after an RMS norm. Many
 * families differ from it in a detail or two, and override the method for that detail.
 */
class Llama {

	final Modules modules;

	final ModelConfig config;

	final int width;

	final int layerCount;

	final int headSize;

	final int queryWidth;

	final int keyWidth;

	Llama(Modules modules) {
		this.modules = modules;
		this.config = modules.config();
		this.width = this.config.size("hidden_size");
		this.layerCount = this.config.size("num_hidden_layers");
		int heads = this.config.size("num_attention_heads", 32);
		this.headSize = this.config.size("head_dim", this.width / heads);
		this.queryWidth = heads * this.headSize;
		this.keyWidth = this.config.size("num_key_value_heads", heads) * this.headSize;
	}

	final Architecture load() {
		this.config.refuse("hidden_act", !this.config.text("hidden_act", "silu").equals("silu"));
		this.config.refuse("rope_traditional", this.config.flag("rope_traditional", false));
		RopeScaling rope = rope();
		Multipliers multipliers = multipliers();
		List<Architecture.Layer> layers = new ArrayList<>();
		for (int i = 0; i < this.layerCount; i++) {
			String name = "layers." + i + ".";
			Mixer mixer = mixer(i, name, rope);
			layers.add(new Layer(norm(name + storedName("input_layernorm"), this.width), mixer,
					norm(name + storedName("post_attention_layernorm"), this.width), mlp(name),
					multipliers.residual()));
		}
		Matrix embedding = this.modules.table("embed_tokens", this.width);
		return new Architecture(embedding, multipliers.embedding(), null, layers, norm(storedName("norm"), this.width),
				this.modules.head(embedding), multipliers.logits(), 0, contextLength());
	}

	/** What the family's checkpoints call a module. */
	String storedName(String llamaName) {
		return llamaName;
	}

	RmsNorm norm(String name, int width) {
		return this.modules.norm(name, width);
	}

	/**
	 * @param name the layer's name, with a dot at its end
	 */
	Mixer mixer(int layer, String name, RopeScaling rope) {
		return attention(layer, name + "self_attn.", rope);
	}

	final SelfAttention attention(int layer, String name, RopeScaling rope) {
		Projections projections = projections(name);
		return new SelfAttention(projections.query(), headNorm(name + storedName("q_norm")),
				new SelfAttention.Writer(projections.key(), headNorm(name + storedName("k_norm")), projections.value(),
						null),
				this.modules.linear(name + storedName("o_proj"), this.queryWidth, this.width),
				hasRope(layer) ? rope.rope() : new Rope(new float[0], this.headSize, 1),
				rope.scoreFactor() * multipliers().attention(), window(layer), layer);
	}

	/** How many positions a layer's attention sees. */
	int window(int layer) {
		return this.config.slidingLayers(this.layerCount, this::slidesByDefault).test(layer)
				? this.config.size("sliding_window", SelfAttention.NO_WINDOW) : SelfAttention.NO_WINDOW;
	}

	/** Whether a layer has a sliding window, where the config lists no layer types. */
	boolean slidesByDefault(int layer) {
		return false;
	}

	/** The norm on each head of the queries or the keys, if the family has one. */
	@Nullable RmsNorm headNorm(String name) {
		return null;
	}

	boolean hasRope(int layer) {
		return true;
	}

	RopeScaling rope() {
		this.config.refuse("partial_rotary_factor", this.config.number("partial_rotary_factor", 1) != 1);
		return RopeScaling.read(ropeParameters(), ropeTheta(), this.headSize);
	}

	final ModelConfig ropeParameters() {
		return this.config.section(this.config.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
	}

	final double ropeTheta() {
		return this.config.section("rope_parameters")
			.number("rope_theta", this.config.number("rope_theta", defaultRopeTheta()));
	}

	double defaultRopeTheta() {
		return 10_000;
	}

	Projections projections(String attention) {
		return new Projections(this.modules.linear(attention + "q_proj", this.width, this.queryWidth),
				this.modules.linear(attention + "k_proj", this.width, this.keyWidth),
				this.modules.linear(attention + "v_proj", this.width, this.keyWidth));
	}

	/**
	 * @param layer the layer's name, with a dot at its end
	 */
	Mlp mlp(String layer) {
		return this.modules.feedForward(layer + "mlp", this.width, Activation.SILU);
	}

	Multipliers multipliers() {
		return new Multipliers(1, 1 / (float) Math.sqrt(this.headSize), 1, 1);
	}

	private int contextLength() {
		// Ministral 3 rescales its queries, but only past its original context.
		if (ropeParameters().number("llama_4_scaling_beta", 0) > 0) {
			return ropeParameters().size("original_max_position_embeddings");
		}
		return this.config.size("max_position_embeddings", 2048);
	}

	record Projections(Linear query, Linear key, Linear value) {
	}

	/**
	 * @param attention multiplies the dot products of queries and keys
	 * @param residual multiplies what attention and the MLP add to a token
	 */
	record Multipliers(float embedding, float attention, float residual, float logits) {
	}

	private record Layer(RmsNorm inputNorm, Mixer mixer, RmsNorm postAttentionNorm, Mlp mlp,
			float residual) implements Architecture.Layer {

		@Override
		public Tensor finish(Scope scope, Tensor x, Tensor mixed, @Nullable Tensor layerInputs) {
			Tensor h = add(scope, x, mixed);
			return add(scope, h, this.mlp.apply(scope, this.postAttentionNorm.apply(scope, h)));
		}

		private Tensor add(Scope scope, Tensor x, Tensor update) {
			return scope.add(x, (this.residual != 1) ? scope.scale(update, this.residual) : update);
		}

	}

}

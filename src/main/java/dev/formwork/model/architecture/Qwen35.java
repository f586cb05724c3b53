package dev.formwork.model.architecture;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;

import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.tensor.Activation;
import org.jspecify.annotations.Nullable;

/**
 * Qwen 3.5 and its successors. Most layers have a {@link GatedDeltaNet} in place of
 * attention. The others gate their attention's output, and turn only a part of each head.
 * The larger sizes have experts, and one more that every token goes through.
 */
final class Qwen35 extends Llama {

	private final IntPredicate isLinear;

	/**
	 * Whether norm weights are stored as their difference from one. mlx-lm adds the one
	 * when it converts a checkpoint, and the only sign of that is that it also transposes
	 * the convolutions.
	 */
	private final boolean offsetNorms;

	Qwen35(Modules modules) {
		super(modules);
		this.config.refuse("attn_output_gate", !this.config.flag("attn_output_gate", true));
		this.config.refuse("output_gate_type", !this.config.text("output_gate_type", "silu").matches("silu|swish"));
		this.config.refuse("attention_bias", this.config.flag("attention_bias", false));
		int interval = this.config.size("full_attention_interval", 4);
		this.isLinear = this.config.layersOfType("linear_attention", this.layerCount,
				(layer) -> (layer + 1) % interval != 0);
		this.offsetNorms = IntStream.range(0, this.layerCount)
			.filter(this.isLinear)
			.noneMatch((layer) -> modules.checkpoint().isMlxConvolution("layers." + layer + ".linear_attn.conv1d"));
	}

	@Override
	Mixer mixer(int layer, String name, RopeScaling rope) {
		if (this.isLinear.test(layer)) {
			return new GatedDeltaNet(this.modules, name + "linear_attn.", layer, this.width);
		}
		return attention(layer, name + "self_attn.", rope).withOutputGate(halfOfQueries(name + "self_attn.", 1));
	}

	@Override
	Projections projections(String attention) {
		return new Projections(halfOfQueries(attention, 0),
				this.modules.linear(attention + "k_proj", this.width, this.keyWidth),
				this.modules.linear(attention + "v_proj", this.width, this.keyWidth));
	}

	/** The stored projection has each head's query, and after it that head's gate. */
	private Linear halfOfQueries(String attention, int half) {
		int[] rows = IntStream.range(0, 2 * this.queryWidth).filter((row) -> row / this.headSize % 2 == half).toArray();
		return new Linear(this.modules.matrix(
				this.modules.checkpoint().matrix(attention + "q_proj", 2 * this.queryWidth, this.width),
				(both, arena) -> both.selectRows(rows, arena)), null);
	}

	@Override
	int window(int layer) {
		return SelfAttention.NO_WINDOW;
	}

	@Override
	RmsNorm norm(String name, int width) {
		return this.offsetNorms ? this.modules.offsetNorm(name, width) : this.modules.norm(name, width);
	}

	@Override
	@Nullable RmsNorm headNorm(String name) {
		return norm(name, this.headSize);
	}

	/** Its RoPE has three axes for images, which for text all have the same position. */
	@Override
	RopeScaling rope() {
		double share = ropeParameters().number("partial_rotary_factor",
				this.config.number("partial_rotary_factor", 0.25));
		this.config.refuse("partial_rotary_factor", share > 1);
		return RopeScaling.readPartial(ropeParameters(), ropeTheta(), this.headSize, (int) (share * this.headSize));
	}

	@Override
	Mlp mlp(String layer) {
		String name = layer + "mlp.";
		if (!this.config.text("model_type", "").contains("moe")) {
			return super.mlp(layer);
		}
		Experts routed = Qwen.experts(this.modules, name, this.width, true);
		Mlp shared = this.modules.feedForward(name + "shared_expert", this.width, Activation.SILU);
		Linear sharedGate = this.modules.linear(name + "shared_expert_gate", this.width, 1);
		return (scope, x) -> scope.add(routed.apply(scope, x),
				scope.multiply(shared.apply(scope, x), scope.sigmoid(sharedGate.apply(scope, x))));
	}

}

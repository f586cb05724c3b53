package dev.formwork.model.architecture;

import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import org.jspecify.annotations.Nullable;

/**
 * Qwen2 is Llama with biases, which any linear layer may have. Qwen3 norms each head of
 * its queries and keys, and its larger sizes have experts.
 */
final class Qwen extends Llama {

	private final String type;

	Qwen(Modules modules) {
		super(modules);
		this.type = this.config.text("model_type", "");
	}

	@Override
	boolean slidesByDefault(int layer) {
		return this.config.flag("use_sliding_window", false)
				&& (this.type.equals("qwen3_moe") || layer >= this.config.count("max_window_layers", 28));
	}

	@Override
	@Nullable RmsNorm headNorm(String name) {
		return this.type.equals("qwen2") ? null : this.modules.norm(name, this.headSize);
	}

	/** A config has two ways to say which layers are dense, so the weights are asked. */
	@Override
	Mlp mlp(String layer) {
		String name = layer + "mlp.";
		return this.modules.checkpoint().has(name + "gate.weight") ? experts(this.modules, name, this.width, false)
				: super.mlp(layer);
	}

	/**
	 * @param mlp the name of the mixture, with a dot at its end
	 */
	static Experts experts(Modules modules, String mlp, int width, boolean renormalizesByDefault) {
		ModelConfig config = modules.config();
		Experts.Shape shape = new Experts.Shape(modules.checkpoint().rows(mlp + "gate"), width,
				config.size("moe_intermediate_size"));
		return new Experts(modules.linear(mlp + "gate", width, shape.count()), config.size("num_experts_per_tok", 8),
				config.flag("norm_topk_prob", renormalizesByDefault), null, expertProjections(modules, mlp, shape),
				Activation.SILU);
	}

	private static Experts.Projections expertProjections(Modules modules, String mlp, Experts.Shape shape) {
		if (modules.checkpoint().has(mlp + "switch_mlp.up_proj.weight")) {
			return Experts.Projections.stacked(modules, mlp + "switch_mlp", shape);
		}
		return modules.checkpoint().has(mlp + "experts.gate_up_proj")
				? Experts.Projections.fused(modules, mlp + "experts.gate_up_proj", mlp + "experts.down_proj", shape)
				: Experts.Projections.separate(modules, mlp + "experts", shape);
	}

}

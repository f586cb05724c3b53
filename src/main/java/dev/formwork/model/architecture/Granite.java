package dev.formwork.model.architecture;

import dev.formwork.tensor.Activation;

/** Llama with four scalar multipliers, and in {@code granitemoe} with experts. */
final class Granite extends Llama {

	Granite(Modules modules) {
		super(modules);
	}

	@Override
	Multipliers multipliers() {
		this.config.refuse("logits_scaling", multiplier("logits_scaling") == 0);
		return new Multipliers(multiplier("embedding_multiplier"), multiplier("attention_multiplier"),
				multiplier("residual_multiplier"), 1 / multiplier("logits_scaling"));
	}

	private float multiplier(String name) {
		return (float) this.config.number(name, 1);
	}

	@Override
	Mlp mlp(String layer) {
		if (!this.config.text("model_type", "").equals("granitemoe")) {
			return super.mlp(layer);
		}
		String name = layer + "block_sparse_moe.";
		Experts.Shape shape = new Experts.Shape(this.config.size("num_local_experts", 8), this.width,
				this.config.size("intermediate_size"));
		Experts.Projections projections = this.modules.checkpoint().has(name + "switch_mlp.up_proj.weight")
				? Experts.Projections.stacked(this.modules, name + "switch_mlp", shape)
				: Experts.Projections.fused(this.modules, name + "input_linear", name + "output_linear", shape);
		return new Experts(this.modules.linear(name + "router.layer", this.width, shape.count()),
				this.config.size("num_experts_per_tok", 2), true, null, projections, Activation.SILU);
	}

}

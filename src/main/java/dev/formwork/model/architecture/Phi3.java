package dev.formwork.model.architecture;

import java.util.List;

import dev.formwork.model.architecture.Modules.FeedForward;
import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Rope;

/**
 * Phi-3 to Phi-4: Llama with fused projections, and a rotary embedding that may turn only
 * part of each head and be stretched by LongRoPE.
 */
final class Phi3 extends Llama {

	Phi3(Modules modules) {
		super(modules);
	}

	@Override
	boolean slidesByDefault(int layer) {
		return true;
	}

	@Override
	Projections projections(String attention) {
		List<Linear> parts = this.modules.splitLinear(attention + "qkv_proj", this.width, this.queryWidth,
				this.keyWidth, this.keyWidth);
		return new Projections(parts.get(0), parts.get(1), parts.get(2));
	}

	@Override
	Mlp mlp(String layer) {
		int inner = this.config.size("intermediate_size");
		List<Linear> parts = this.modules.splitLinear(layer + "mlp.gate_up_proj", this.width, inner, inner);
		return new FeedForward(parts.get(0), parts.get(1),
				this.modules.linear(layer + "mlp.down_proj", inner, this.width), Activation.SILU);
	}

	/**
	 * LongRoPE has factors for short and for long sequences. To switch between them would
	 * invalidate the KV cache, so the long ones always apply, as in mlx-lm.
	 */
	@Override
	RopeScaling rope() {
		ModelConfig parameters = ropeParameters();
		double share = parameters.number("partial_rotary_factor", this.config.number("partial_rotary_factor", 1));
		int turning = (int) (share * this.headSize);
		this.config.refuse("partial_rotary_factor", turning == 0 || turning % 2 != 0 || turning > this.headSize);
		String type = RopeScaling.type(parameters);
		boolean stretched = type.equals("longrope") || type.equals("su");
		this.config.refuse("rope_scaling", !stretched && !type.equals("default"));
		double[] slowdowns = stretched ? parameters.numbers("long_factor", turning / 2) : null;
		float[] frequencies = new float[turning / 2];
		for (int pair = 0; pair < frequencies.length; pair++) {
			frequencies[pair] = (float) (RopeScaling.frequency(ropeTheta(), pair, turning)
					/ ((slowdowns != null) ? slowdowns[pair] : 1));
			this.config.refuse("rope_scaling", !Float.isFinite(frequencies[pair]));
		}
		return new RopeScaling(new Rope(frequencies, this.headSize, stretched ? amplitude(parameters) : 1), 1);
	}

	private float amplitude(ModelConfig parameters) {
		String name = "original_max_position_embeddings";
		double original = this.config.size(name, parameters.size(name, 4096));
		double stretch = parameters.number("factor", this.config.size("max_position_embeddings", 4096) / original);
		return (float) parameters.number("attention_factor",
				Math.sqrt(1 + Math.log(Math.max(1, stretch)) / Math.log(original)));
	}

}

package dev.formwork.model.architecture;

import java.util.stream.IntStream;

import dev.formwork.model.checkpoint.Checkpoint;
import dev.formwork.model.checkpoint.Rearrangement;
import dev.formwork.tensor.ExpertMatrices;

/**
 * gpt-oss: attention with sinks and, in every other layer, a sliding window. Its experts
 * have biases and a clamped gate.
 * <p>
 * The experts come in three layouts. OpenAI's has MXFP4 blocks, in which the rows of
 * "gate" and "up" alternate. transformers dequantizes those and transposes them. mlx-lm
 * parts "gate" from "up", and may quantize them otherwise.
 */
final class GptOss extends Llama {

	GptOss(Modules modules) {
		super(modules);
	}

	@Override
	Mixer mixer(int layer, String name, RopeScaling rope) {
		float[] sinks = this.modules.checkpoint().vector(name + "self_attn.sinks", this.queryWidth / this.headSize);
		return attention(layer, name + "self_attn.", rope).withSinks(this.modules.backend().constant(sinks));
	}

	@Override
	boolean slidesByDefault(int layer) {
		return layer % 2 == 0;
	}

	@Override
	double defaultRopeTheta() {
		return 150_000;
	}

	@Override
	Mlp mlp(String layer) {
		String name = layer + "mlp.experts";
		Experts.Shape shape = new Experts.Shape(this.config.size("num_local_experts"), this.width,
				this.config.size("intermediate_size"));
		float sharpness = (float) this.config.number("swiglu_alpha", 1.702);
		float limit = (float) this.config.number("swiglu_limit", 7);
		return new Experts(this.modules.linear(layer + "mlp.router", this.width, shape.count()),
				this.config.size("num_experts_per_tok", 4), true, null,
				this.modules.checkpoint().has(name + ".up_proj.weight")
						? Experts.Projections.stacked(this.modules, name, shape) : interleaved(name, shape),
				(scope, gate, up) -> scope.clampedGate(gate, up, sharpness, limit));
	}

	private Experts.Projections interleaved(String name, Experts.Shape shape) {
		String both = name + ".gate_up_proj";
		int[] everyRow = IntStream.range(0, shape.width()).toArray();
		return new Experts.Projections(
				projection(both, shape.count(), 2 * shape.inner(), shape.width(), everyOther(0, shape.inner())),
				projection(both, shape.count(), 2 * shape.inner(), shape.width(), everyOther(1, shape.inner())),
				projection(name + ".down_proj", shape.count(), shape.width(), shape.inner(), everyRow));
	}

	private static int[] everyOther(int first, int count) {
		return IntStream.range(0, count).map((i) -> 2 * i + first).toArray();
	}

	/** Some rows of each expert's matrix, with their biases. */
	private Experts.Projection projection(String name, int count, int rows, int columns, int[] selected) {
		Checkpoint checkpoint = this.modules.checkpoint();
		ExpertMatrices matrices = checkpoint.has(name + "_blocks")
				? this.modules.experts(checkpoint.stackedBlocks(name, count, rows, columns),
						(weights, arena) -> weights.selectRows(selected, arena))
				: this.modules.experts(checkpoint.stackedMatrices(name, count, /* rows= */ columns,
						/* columns= */ rows), Rearrangement.columnsAsRows(selected));
		float[] stored = checkpoint.numbers(name + "_bias", count, rows);
		float[] biases = new float[count * selected.length];
		for (int i = 0; i < biases.length; i++) {
			biases[i] = stored[i / selected.length * rows + selected[i % selected.length]];
		}
		return new Experts.Projection(matrices, this.modules.backend().constant(biases));
	}

}

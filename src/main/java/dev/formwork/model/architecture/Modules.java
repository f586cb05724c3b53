package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.model.ModelException;
import dev.formwork.model.checkpoint.Checkpoint;
import dev.formwork.model.checkpoint.MixedPrecision;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.model.checkpoint.Rearrangement;
import dev.formwork.model.checkpoint.WeightTransfer;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.Weights;
import org.jspecify.annotations.Nullable;

/**
 * Loads the parts that every architecture is made of onto a backend.
 *
 * @param quantizeBits what plain matrices are quantized to on the way, or 0
 */
record Modules(Checkpoint checkpoint, Backend backend, int quantizeBits) {

	ModelConfig config() {
		return this.checkpoint.config();
	}

	Matrix matrix(String name, int rows, int columns) {
		return matrix(this.checkpoint.matrix(name, rows, columns), Rearrangement.NONE,
				MixedPrecision.bitsFor(name, this.quantizeBits));
	}

	Matrix matrix(Weights weights, Rearrangement rearrangement) {
		return matrix(weights, rearrangement, this.quantizeBits);
	}

	private Matrix matrix(Weights weights, Rearrangement rearrangement, int bits) {
		return WeightTransfer.copy(List.of(weights), rearrangement, bits, (one) -> this.backend.matrix(one.getFirst()));
	}

	ExpertMatrices experts(List<Weights> weights, Rearrangement rearrangement) {
		if (weights.stream().map(Modules::encodingOf).distinct().count() > 1) {
			throw new ModelException("The experts of one layer are stored in different types or quantizations");
		}
		return WeightTransfer.copy(weights, rearrangement, this.quantizeBits, this.backend::experts);
	}

	private static List<?> encodingOf(Weights weights) {
		return (weights instanceof Weights.Affine affine) ? List.of(affine.type(), affine.bits(), affine.groupSize())
				: List.of(weights.type(), weights.getClass());
	}

	/**
	 * @param tapsSetting the name of the setting that says how many rows it sums
	 */
	Convolution convolution(String name, int columns, String tapsSetting) {
		int taps = config().size(tapsSetting);
		config().refuse(tapsSetting, taps < 2);
		return this.checkpoint.convolution(name, columns, taps);
	}

	/** Projections with no bias that are stored as one matrix, one above the other. */
	List<Linear> splitLinear(String name, int inputs, int... outputs) {
		Weights fused = this.checkpoint.matrix(name, IntStream.of(outputs).sum(), inputs);
		List<Linear> parts = new ArrayList<>();
		for (int i = 0, first = 0; i < outputs.length; first += outputs[i++]) {
			parts.add(new Linear(matrix(fused.slice(first, outputs[i]), Rearrangement.NONE), null));
		}
		return parts;
	}

	/**
	 * A matrix with a row for each token. Checkpoints often pad it past
	 * {@code vocab_size}.
	 */
	Matrix table(String name, int columns) {
		return matrix(name, this.checkpoint.rows(name), columns);
	}

	Matrix head(Matrix embedding) {
		boolean separate = this.checkpoint.has("lm_head.weight");
		if (config().flag("tie_embedding", config().flag("tie_word_embeddings", !separate))) {
			this.checkpoint.ignore("lm_head.");
			return embedding;
		}
		return table("lm_head", embedding.columns());
	}

	Linear linear(String name, int inputs, int outputs) {
		return new Linear(matrix(name, outputs, inputs), bias(name, outputs));
	}

	/** A module's bias as one row, if it has one. */
	@Nullable Tensor bias(String module, Integer... shape) {
		String name = module + ".bias";
		return this.checkpoint.has(name) ? this.backend.constant(this.checkpoint.numbers(name, shape)) : null;
	}

	RmsNorm norm(String name, int width) {
		return norm(this.checkpoint.vector(name + ".weight", width));
	}

	/** A norm whose weight is stored as its difference from one. */
	RmsNorm offsetNorm(String name, int width) {
		float[] weight = this.checkpoint.vector(name + ".weight", width);
		for (int i = 0; i < width; i++) {
			weight[i] += 1;
		}
		return norm(weight);
	}

	RmsNorm norm(float[] weight) {
		return new RmsNorm(weight.length, this.backend.constant(weight), epsilon());
	}

	RmsNorm unweightedNorm(int width) {
		return new RmsNorm(width, null, epsilon());
	}

	private float epsilon() {
		return (float) config().number("norm_eps", config().number("rms_norm_eps", 1e-6));
	}

	/**
	 * Its inner width comes from the weights, since it may differ from layer to layer.
	 */
	FeedForward feedForward(String name, int width, Activation activation) {
		int inner = this.checkpoint.rows(name + ".gate_proj");
		return new FeedForward(linear(name + ".gate_proj", width, inner), linear(name + ".up_proj", width, inner),
				linear(name + ".down_proj", inner, width), activation);
	}

	record Linear(Matrix weight, @Nullable Tensor bias) {

		Tensor apply(Scope scope, Tensor x) {
			Tensor product = scope.linear(x, this.weight);
			return (this.bias != null) ? scope.add(product, this.bias) : product;
		}

	}

	record RmsNorm(int width, @Nullable Tensor weight, float epsilon) {

		Tensor apply(Scope scope, Tensor x) {
			return scope.rmsNorm(x, this.width, this.weight, this.epsilon);
		}

	}

	record FeedForward(Linear gate, Linear up, Linear down, Activation activation) implements Mlp {

		@Override
		public Tensor apply(Scope scope, Tensor x) {
			return this.down.apply(scope,
					scope.gate(this.activation, this.gate.apply(scope, x), this.up.apply(scope, x)));
		}

	}

}

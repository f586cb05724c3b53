package dev.formwork.model.architecture;

import dev.formwork.model.checkpoint.Checkpoint;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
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
		return this.checkpoint.loadMatrix(name, rows, columns, this.backend, this.quantizeBits);
	}

	/**
	 * A matrix with a row for each token. Checkpoints often pad it past
	 * {@code vocab_size}.
	 */
	Matrix table(String name, int columns) {
		return matrix(name, this.checkpoint.rows(name), columns);
	}

	Matrix head(Matrix embedding, boolean tiedByDefault) {
		boolean separate = this.checkpoint.has("lm_head.weight");
		if (config().flag("tie_word_embeddings", tiedByDefault && !separate)) {
			this.checkpoint.ignore("lm_head.");
			return embedding;
		}
		return table("lm_head", embedding.columns());
	}

	Linear linear(String name, int inputs, int outputs) {
		String bias = name + ".bias";
		return new Linear(matrix(name, outputs, inputs),
				this.checkpoint.has(bias) ? this.backend.constant(this.checkpoint.vector(bias, outputs)) : null);
	}

	RmsNorm norm(String name, int width) {
		return new RmsNorm(width, this.backend.constant(this.checkpoint.vector(name + ".weight", width)), epsilon());
	}

	/** A norm whose weight is stored as its difference from one. */
	RmsNorm offsetNorm(String name, int width) {
		float[] weight = this.checkpoint.vector(name + ".weight", width);
		for (int i = 0; i < width; i++) {
			weight[i] += 1;
		}
		return new RmsNorm(width, this.backend.constant(weight), epsilon());
	}

	RmsNorm unweightedNorm(int width) {
		return new RmsNorm(width, null, epsilon());
	}

	private float epsilon() {
		return (float) config().number("rms_norm_eps", 1e-6);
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

	record FeedForward(Linear gate, Linear up, Linear down, Activation activation) {

		Tensor apply(Scope scope, Tensor x) {
			return this.down.apply(scope,
					scope.gate(this.activation, this.gate.apply(scope, x), this.up.apply(scope, x)));
		}

	}

}

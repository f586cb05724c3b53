package dev.formwork.model.architecture;

import java.util.List;

import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * A model's parts with their weights, in the order of the forward pass.
 *
 * @param embeddingScale multiplies each embedding
 * @param layerInputs null unless each layer also gets an embedding of its own
 * @param logitScale multiplies each logit
 * @param logitCap the soft cap on logits, or 0 for none
 */
record Architecture(Matrix embedding, float embeddingScale, @Nullable LayerInputs layerInputs, List<Layer> layers,
		RmsNorm norm, Matrix head, float logitScale, float logitCap, int contextLength) {

	interface Layer {

		/** The norm that is applied to the layer's input before {@link #mixer()}. */
		RmsNorm inputNorm();

		Mixer mixer();

		/**
		 * Runs what follows the mixer: the residual connections and the feed-forward
		 * block.
		 * @param x the layer's input
		 * @param mixed the mixer's output
		 * @param layerInputs the result of {@link LayerInputs#embed}, if there is one
		 */
		Tensor finish(Scope scope, Tensor x, Tensor mixed, @Nullable Tensor layerInputs);

	}

	interface LayerInputs {

		/** The per-layer embeddings of all layers, concatenated in each row. */
		Tensor embed(Scope scope, int[] tokens, Tensor embedded);

	}

}

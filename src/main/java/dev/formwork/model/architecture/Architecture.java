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

		/** The norm that is applied to the layer's input before {@link #attention()}. */
		RmsNorm inputNorm();

		SelfAttention attention();

		/**
		 * Runs what follows attention: the residual connections and the feed-forward
		 * block.
		 * @param x the layer's input
		 * @param attended the attention's output
		 * @param layerInputs the result of {@link LayerInputs#embed}, if there is one
		 */
		Tensor finish(Scope scope, Tensor x, Tensor attended, @Nullable Tensor layerInputs);

	}

	interface LayerInputs {

		/** The per-layer embeddings of all layers, concatenated in each row. */
		Tensor embed(Scope scope, int[] tokens, Tensor embedded);

	}

}

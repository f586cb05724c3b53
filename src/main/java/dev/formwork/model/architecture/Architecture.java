package dev.formwork.model.architecture;

import java.util.List;

import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * A model's parts with their weights, in the order that a token meets them.
 *
 * @param embeddingScale multiplies each embedding
 * @param layerInputs null unless each layer also gets an embedding of its own
 * @param logitCap the bound that logits are squeezed under, or 0
 */
record Architecture(Matrix embedding, float embeddingScale, @Nullable LayerInputs layerInputs, List<Layer> layers,
		RmsNorm norm, Matrix head, float logitCap, int contextLength) {

	interface Layer {

		/** What {@link #attention()} sees its input through. */
		RmsNorm inputNorm();

		SelfAttention attention();

		/**
		 * The rest of the layer.
		 * @param x the layer's input
		 * @param attended what the attention made of it
		 * @param layerInputs the result of {@link LayerInputs#embed}, if there is one
		 */
		Tensor finish(Scope scope, Tensor x, Tensor attended, @Nullable Tensor layerInputs);

	}

	interface LayerInputs {

		/** Every layer's own input, side by side. */
		Tensor embed(Scope scope, int[] tokens, Tensor embedded);

	}

}

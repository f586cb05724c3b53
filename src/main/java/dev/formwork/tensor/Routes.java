package dev.formwork.tensor;

import dev.formwork.support.Internal;

/**
 * The experts that each token of a pass goes to, and their weights. It belongs to the
 * {@link Scope} that made it, and is freed with that scope's tensors.
 * <p>
 * Three tokens with two experts each make six <em>routes</em>. {@link #dispatch} gives a
 * row for each, {@link #linear} multiplies each row by its own expert's matrix, and
 * {@link #combine} adds the rows up into three again. The order of the six is the
 * backend's own, so only operations that treat all rows alike may come between.
 */
@Internal
public interface Routes {

	/** The row of its token for each route. */
	Tensor dispatch(Tensor x);

	/** Each route's row times the transpose of its expert's matrix. */
	Tensor linear(Tensor routed, ExpertMatrices experts);

	/**
	 * Each route's row plus its expert's bias.
	 * @param biases one row, with the experts' biases side by side
	 */
	Tensor addBias(Tensor routed, Tensor biases);

	/** For each token, the weighted sum of its routes' rows. */
	Tensor combine(Tensor routed);

}

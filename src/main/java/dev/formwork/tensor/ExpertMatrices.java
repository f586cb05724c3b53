package dev.formwork.tensor;

import dev.formwork.support.Internal;

/** One {@link Matrix} for each expert of a layer, all of the same shape. */
@Internal
public interface ExpertMatrices {

	int rows();

	int columns();

}

package dev.formwork.tensor;

/**
 * Immutable values with one row for each token, which may not have been computed yet.
 * Attention heads lie side by side in a row, so no operation needs a third dimension. The
 * backend chooses the precision.
 */
public interface Tensor {

	int rows();

	int columns();

}

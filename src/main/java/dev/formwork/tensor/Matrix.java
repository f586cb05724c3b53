package dev.formwork.tensor;

/** Weights that a backend holds: one row for each output, or for each token id. */
public interface Matrix {

	int rows();

	int columns();

}

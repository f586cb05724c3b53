package dev.formwork.tensor.mlx;

import dev.formwork.tensor.Tensor;

/** An array of {@code [rows, columns]} in the backend's type of activations. */
record MlxTensor(MlxArray array, int rows, int columns) implements Tensor {

	static MlxArray arrayOf(Tensor tensor) {
		return ((MlxTensor) tensor).array;
	}

}

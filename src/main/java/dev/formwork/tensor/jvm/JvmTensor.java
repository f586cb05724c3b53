package dev.formwork.tensor.jvm;

import dev.formwork.tensor.Tensor;

/**
 * Rows of floats, each padded to {@link #stride()} so that no loop over a whole row needs
 * a tail. The padding holds anything, and never reaches a result.
 */
@SuppressWarnings("ArrayRecordComponent")
record JvmTensor(float[] data, int rows, int columns) implements Tensor {

	int stride() {
		return Simd.padded(this.columns);
	}

	int start(int row) {
		return row * stride();
	}

}

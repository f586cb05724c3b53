package dev.formwork.tensor.jvm;

import dev.formwork.tensor.FloatType;

/**
 * How the numbers of a panel are stored.
 *
 * @param reals the type of the weights, or of their scales and biases if they are codes
 * @param codeBits 4 or 8 for affine codes, else 0
 */
record Encoding(Reals reals, int codeBits) {

	/** What the KV cache holds. */
	static final Encoding INT16 = new Encoding(Reals.INT16, 0);

	boolean isAffine() {
		return this.codeBits > 0;
	}

	/** How many panels share each vector of a stream. */
	int panelsPerStream() {
		return isAffine() ? 16 / this.codeBits : 1;
	}

	/** The bytes that one column of a stream takes. */
	int columnBytes() {
		return isAffine() ? Simd.VECTOR_BYTES : realsBytes();
	}

	/** The bytes that hold one real number for each row of a panel. */
	int realsBytes() {
		return (this.reals == Reals.F32) ? 2 * Simd.VECTOR_BYTES : Simd.VECTOR_BYTES;
	}

	/** Where among those bytes a row's number lies. */
	int offsetOfReal(int rowInPanel) {
		return (this.reals == Reals.F32) ? rowInPanel * Float.BYTES
				: rowInPanel % Simd.LANES * Integer.BYTES + rowInPanel / Simd.LANES * Short.BYTES;
	}

	enum Reals {

		BF16, F16, F32, INT16;

		static Reals of(FloatType type) {
			return valueOf(type.name());
		}

	}

}

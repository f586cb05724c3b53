package dev.formwork.tensor.jvm;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Weights;

/**
 * How the numbers of a panel are stored.
 *
 * @param reals the type of the weights, or of their scales and biases if they are codes
 */
record Encoding(Reals reals, Codes codes) {

	/** What the KV cache holds. */
	static final Encoding INT16 = new Encoding(Reals.INT16, Codes.NONE);

	/**
	 * Affine codes of other widths are widened, and cost the memory of the next one up.
	 */
	static Encoding of(Weights weights) {
		return new Encoding(Reals.of(weights.type()), switch (weights) {
			case Weights.Dense _ -> Codes.NONE;
			case Weights.Affine affine -> (affine.bits() <= 4) ? Codes.AFFINE_4 : Codes.AFFINE_8;
			case Weights.Mxfp4 _ -> Codes.FLOAT_4;
		});
	}

	boolean isQuantized() {
		return this.codes != Codes.NONE;
	}

	boolean isAffine() {
		return this.codes == Codes.AFFINE_4 || this.codes == Codes.AFFINE_8;
	}

	int codeBits() {
		return switch (this.codes) {
			case NONE -> 0;
			case AFFINE_4, FLOAT_4 -> 4;
			case AFFINE_8 -> 8;
		};
	}

	/** How many panels share each vector of a stream. */
	int panelsPerStream() {
		return isQuantized() ? 16 / codeBits() : 1;
	}

	/** The bytes that one column of a stream takes. */
	int columnBytes() {
		return isQuantized() ? Simd.VECTOR_BYTES : realsBytes();
	}

	/** The bytes of one group's scales in a panel, and of its biases if it has any. */
	int groupBytes() {
		return isAffine() ? 2 * realsBytes() : realsBytes();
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

	enum Codes {

		NONE, AFFINE_4, AFFINE_8, FLOAT_4

	}

	enum Reals {

		BF16, F16, F32, INT16;

		static Reals of(FloatType type) {
			return valueOf(type.name());
		}

	}

}

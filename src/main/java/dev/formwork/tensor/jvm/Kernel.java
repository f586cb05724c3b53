package dev.formwork.tensor.jvm;

/**
 * Multiplies a few tokens by a few panels of a matrix, with every sum in a register.
 */
interface Kernel {

	/**
	 * Adds the products to the output.
	 * @param weights the address of the matrix's first stream
	 * @param panel the first panel, a multiple of the kernel's count of panels
	 * @param columns how many columns to sum over, from the first
	 * @param xAt the index of the first token's first column
	 * @param outAt the index of the first token's output for the panel's first row
	 * @param tile the calling thread's scratch space
	 */
	void multiply(Operands operands, long weights, int panel, int columns, int xAt, int outAt, float[] tile);

	/**
	 * Writes one panel's affine codes as a stream of bf16, which holds each of them
	 * exactly, for the {@link Shape#unpacked()} kernels.
	 */
	void unpack(long stream, int panel, int columns, long target);

	/**
	 * What all the tiles of one product have in common.
	 *
	 * @param streamBytes the distance from one stream to the next
	 * @param scales the address of a quantized matrix's scales and biases
	 * @param groupSize how many columns share a scale
	 * @param groupSums for an affine matrix, the sum of each group of {@code x}, at that
	 * group's index in {@code x} divided by the group size
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Operands(float[] x, int xStride, float[] out, int outStride, long streamBytes, long scales, int groupSize,
			float[] groupSums) {

		private static final float[] NO_SUMS = {};

		/** The operands for a matrix that is not quantized. */
		Operands(float[] x, int xStride, float[] out, int outStride, long streamBytes) {
			this(x, xStride, out, outStride, streamBytes, 0, 0, NO_SUMS);
		}

		/** The operands for another matrix of the same shape and encoding. */
		Operands withScales(long otherScales) {
			return new Operands(this.x, this.xStride, this.out, this.outStride, this.streamBytes, otherScales,
					this.groupSize, this.groupSums);
		}

	}

	/**
	 * The constants that a kernel is compiled for.
	 *
	 * @param unpacked whether its weights are those that {@link #unpack} has written for
	 * the panels of one stream
	 */
	record Shape(Encoding encoding, int tokens, int panels, boolean unpacked) {
	}

}

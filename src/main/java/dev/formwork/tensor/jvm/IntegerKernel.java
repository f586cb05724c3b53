package dev.formwork.tensor.jvm;

/**
 * Multiplies one block of a few tokens' {@link IntegerInput} by the panels of one stream
 * of affine codes.
 */
interface IntegerKernel {

	/**
	 * Adds the products to a band's outputs.
	 * @param codes the address of the stream's first column in the block
	 * @param scales the address of the scales and biases for the block
	 * @param tiles how many times the kernel's count of tokens there are
	 * @param input the address of the first token's block
	 * @param out the address of the first token's outputs, which the next token's follow
	 * @param sums the address of the calling thread's scratch space
	 */
	void multiply(long codes, int columns, long scales, int tiles, long input, long out, long sums);

	/** The constants that a kernel is compiled for. */
	record Shape(Encoding encoding, int tokens) {
	}

}

package dev.formwork.tensor;

/** The activation function of a gated feed-forward block. */
public enum Activation {

	/** {@code x * sigmoid(x)}. */
	SILU,

	/**
	 * {@code x * (1 + tanh(u)) / 2} with {@code u = sqrt(2 / pi) * (x + 0.044715 x^3)},
	 * which equals {@code x * sigmoid(2 u)}.
	 */
	GELU_TANH;

	/** GELU is {@code x * sigmoid(x * (GELU_LINEAR + GELU_CUBIC * x * x))}. */
	public static final float GELU_LINEAR = (float) (2 * Math.sqrt(2 / Math.PI));

	public static final float GELU_CUBIC = 0.044715f * GELU_LINEAR;

}

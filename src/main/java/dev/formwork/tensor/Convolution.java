package dev.formwork.tensor;

import dev.formwork.support.Internal;

/**
 * A causal depthwise convolution: each column becomes a weighted sum of the same column
 * in the last few rows. Its state is the rows before the present one. A model makes each
 * instance once, so a backend may cache its weights by identity.
 */
@Internal
public final class Convolution {

	private final float[][] taps;

	/**
	 * @param weights the taps of one column after another, the oldest row's first
	 * @param taps how many rows are summed, at least two
	 */
	public Convolution(float[] weights, int taps) {
		this.taps = new float[taps][weights.length / taps];
		for (int i = 0; i < weights.length; i++) {
			this.taps[i % taps][i / taps] = weights[i];
		}
	}

	public int taps() {
		return this.taps.length;
	}

	public int columns() {
		return this.taps[0].length;
	}

	/** One tap's weight for each column. The array is not to be changed. */
	public float[] tap(int tap) {
		return this.taps[tap];
	}

	public long stateBytes() {
		return (long) (taps() - 1) * columns() * Float.BYTES;
	}

}

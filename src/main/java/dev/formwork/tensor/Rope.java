package dev.formwork.tensor;

import dev.formwork.support.Internal;

/**
 * A rotary position embedding (RoPE). In each head, column {@code i} and column
 * {@code i + pairs} are rotated together by {@code position * frequency(i)} radians. A
 * model makes its few instances once, so a backend may cache tables by identity.
 */
public final class Rope {

	private final float[] frequencies;

	private final int headSize;

	private final float amplitude;

	/**
	 * @param frequencies one for each pair of columns; zero leaves the pair as it is
	 */
	public Rope(float[] frequencies) {
		this(frequencies, 2 * frequencies.length, 1);
	}

	/**
	 * An embedding that turns only the first columns of each head.
	 * @param amplitude multiplies the columns that turn
	 */
	@Internal
	public Rope(float[] frequencies, int headSize, float amplitude) {
		this.frequencies = frequencies.clone();
		this.headSize = headSize;
		this.amplitude = amplitude;
	}

	public int headSize() {
		return this.headSize;
	}

	@Internal
	public int pairs() {
		return this.frequencies.length;
	}

	@Internal
	public float amplitude() {
		return this.amplitude;
	}

	public float frequency(int pair) {
		return this.frequencies[pair];
	}

}

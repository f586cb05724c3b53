package dev.formwork.tensor;

/**
 * A rotary position embedding. In each head, column {@code i} and column
 * {@code i + headSize / 2} turn together by {@code position * frequency(i)} radians. A
 * model makes its few instances once, so a backend may keep tables by identity.
 */
public final class Rope {

	private final float[] frequencies;

	/**
	 * @param frequencies one for each pair of columns; zero leaves the pair as it is
	 */
	public Rope(float[] frequencies) {
		this.frequencies = frequencies.clone();
	}

	public int headSize() {
		return 2 * this.frequencies.length;
	}

	public float frequency(int pair) {
		return this.frequencies[pair];
	}

}

package dev.formwork.tensor;

/**
 * A rotary position embedding (RoPE). In each head, the pair of columns {@code i} and
 * {@code i + headSize / 2} is rotated by {@code position * frequency(i)} radians. A model
 * makes its few instances once, so a backend may cache tables by identity.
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

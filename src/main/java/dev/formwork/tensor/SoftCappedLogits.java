package dev.formwork.tensor;

import org.jspecify.annotations.Nullable;

/** Applies a soft cap on the host, to just the logits that are wanted. */
record SoftCappedLogits(Logits uncapped, int width, float cap) implements Logits {

	@Override
	public void read(int[] @Nullable [] wanted, float[][] destinations) {
		this.uncapped.read(wanted, destinations);
		for (int row = 0; row < wanted.length; row++) {
			softCap(destinations[row], wanted[row]);
		}
	}

	private void softCap(float[] row, int @Nullable [] ids) {
		if (ids == null) {
			for (int id = 0; id < this.width; id++) {
				row[id] = softCapped(row[id]);
			}
			return;
		}
		// Read before any is written, in case an id is listed twice.
		float[] values = new float[ids.length];
		for (int i = 0; i < ids.length; i++) {
			values[i] = softCapped(row[ids[i]]);
		}
		for (int i = 0; i < ids.length; i++) {
			row[ids[i]] = values[i];
		}
	}

	/** {@code cap * tanh(logit / cap)}, through the much faster exponential. */
	private float softCapped(float logit) {
		return (float) (this.cap * (1 - 2 / (Math.exp(2.0 * logit / this.cap) + 1)));
	}

}

package dev.formwork.model.architecture;

import java.util.List;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Step;
import dev.formwork.tensor.Logits;
import dev.formwork.tensor.Scope;
import org.jspecify.annotations.Nullable;

/**
 * Hands a pass's logits to the steps that asked for them.
 *
 * @param logits the rows that the steps want; null if they want none
 * @param cap the soft cap on logits, or 0 for none
 */
record RunningPass(Scope scope, @Nullable Logits logits, List<Step> steps, int width,
		float cap) implements LanguageModel.Pass {

	private static final int[] NO_IDS = {};

	@Override
	public void readLogits(int[] @Nullable [] wanted, float[] @Nullable [] rows) {
		if (this.logits == null) {
			return;
		}
		int count = this.steps.stream().filter(Step::wantsLogits).mapToInt((step) -> step.earlierRows() + 1).sum();
		int[] @Nullable [] ids = new int[count][];
		float[][] destinations = new float[count][];
		float[] unread = null;
		int row = 0;
		int entry = 0;
		for (Step step : this.steps) {
			for (int end = entry + step.earlierRows() + 1; entry < end; entry++) {
				if (step.wantsLogits()) {
					// A row has no destination if the caller skips it, or has cancelled
					// its sequence.
					float[] destination = rows[entry];
					ids[row] = (destination != null) ? wanted[entry] : NO_IDS;
					if (destination == null) {
						unread = (unread != null) ? unread : new float[this.width];
						destination = unread;
					}
					destinations[row++] = destination;
				}
			}
		}
		this.logits.read(ids, destinations);
		for (int i = 0; i < count && this.cap > 0; i++) {
			softCap(destinations[i], ids[i]);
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

	@Override
	public void close() {
		this.scope.close();
	}

}

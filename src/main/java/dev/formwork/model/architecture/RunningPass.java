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
 * @param unread takes the rows that nobody reads
 */
@SuppressWarnings("ArrayRecordComponent")
record RunningPass(Scope scope, @Nullable Logits logits, List<Step> steps,
		float[] unread) implements LanguageModel.Pass {

	private static final int[] NO_IDS = {};

	@Override
	public void readLogits(int[] @Nullable [] wanted, float[] @Nullable [] rows) {
		if (this.logits == null) {
			return;
		}
		int count = this.steps.stream().filter(Step::wantsLogits).mapToInt((step) -> step.earlierRows() + 1).sum();
		int[] @Nullable [] ids = new int[count][];
		float[][] destinations = new float[count][];
		int row = 0;
		int entry = 0;
		for (Step step : this.steps) {
			for (int end = entry + step.earlierRows() + 1; entry < end; entry++) {
				if (step.wantsLogits()) {
					// A row has no destination if the caller skips it, or has cancelled
					// its sequence.
					float[] destination = rows[entry];
					ids[row] = (destination != null) ? wanted[entry] : NO_IDS;
					destinations[row++] = (destination != null) ? destination : this.unread;
				}
			}
		}
		this.logits.read(ids, destinations);
	}

	@Override
	public void close() {
		this.scope.close();
	}

}

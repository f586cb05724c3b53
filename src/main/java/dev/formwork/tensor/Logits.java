package dev.formwork.tensor;

import org.jspecify.annotations.Nullable;

/** Scores of every token for each row of a tensor, valid until their scope is closed. */
public interface Logits {

	/**
	 * Waits for the scores and writes them by token id. Both arrays have one entry for
	 * each row. A backend may skip the ids that nobody wants, or write them anyway.
	 * @param wanted the only ids that the caller will read, in any order, or null for all
	 * @param destinations each at least as long as the head has rows
	 */
	void read(int[] @Nullable [] wanted, float[][] destinations);

}

package dev.formwork.generation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Step;
import org.jspecify.annotations.Nullable;

/**
 * One forward pass for some sequences, with the masks and the sampling that go with it.
 * Its vocabulary-sized buffers are used again by every pass.
 */
final class Batch {

	/** Rows that are picked one by one cost more each than the whole output matrix's. */
	private static final int PARTIAL_LOGITS_SHARE = 8;

	private final LanguageModel model;

	private final int vocabularySize;

	private final boolean partialLogits;

	private final Sampler sampler;

	private final List<Slot> slots = new ArrayList<>();

	private final List<Step> steps = new ArrayList<>();

	private final List<AllowedTokens> masks = new ArrayList<>();

	private final List<float[]> logits = new ArrayList<>();

	Batch(LanguageModel model, int vocabularySize, boolean partialLogits) {
		this.model = model;
		this.vocabularySize = vocabularySize;
		this.partialLogits = partialLogits;
		this.sampler = new Sampler(vocabularySize);
	}

	void clear() {
		this.slots.clear();
		this.steps.clear();
	}

	List<Slot> slots() {
		return this.slots;
	}

	/** Has the model read the next {@code count} tokens of a sequence. */
	void add(Slot slot, LanguageModel.Cache cache, int count) {
		int end = cache.length() + count;
		slot.sequence.trace().reading(end);
		this.slots.add(slot);
		this.steps.add(new Step(cache, Arrays.copyOfRange(slot.sequence.tokens(), cache.length(), end),
				end == slot.sequence.length()));
		if (this.masks.size() < this.slots.size()) {
			this.masks.add(new AllowedTokens(this.vocabularySize));
			this.logits.add(new float[Math.max(this.model.logitsWidth(), this.vocabularySize)]);
		}
	}

	/**
	 * Gives a token to each sequence that has been read to its end. An exception is the
	 * model's, and leaves the caches in an unknown state.
	 */
	void run() {
		int[] @Nullable [] wanted = new int[this.slots.size()][];
		float[] @Nullable [] rows = new float[this.slots.size()][];
		try (LanguageModel.Pass pass = this.model.forward(this.steps)) {
			// A GPU is still at work on the pass, so the masks cost no time here.
			for (int i = 0; i < rows.length; i++) {
				if (this.steps.get(i).wantsLogits()) {
					rows[i] = this.logits.get(i);
					wanted[i] = mask(this.slots.get(i), this.masks.get(i));
				}
			}
			pass.readLogits(wanted, rows);
		}
		for (int i = 0; i < rows.length; i++) {
			Slot slot = this.slots.get(i);
			float[] row = rows[i];
			AllowedTokens allowed = this.masks.get(i);
			if (row != null && !slot.sequence.isOver()) {
				slot.suspect = false;
				if (slot.sequence.isProbing()) {
					slot.sequence.probe(row, Math.min(this.vocabularySize, this.model.logitsWidth()), allowed);
				}
				slot.guard(() -> slot.sequence.sample(row, allowed, this.sampler));
			}
		}
	}

	/** Computes a mask, and returns its tokens if they are few enough to ask for. */
	private int @Nullable [] mask(Slot slot, AllowedTokens allowed) {
		slot.guard(() -> slot.sequence.allow(allowed));
		// A tokenizer may have ids that the model has no logit for.
		for (int token = this.model.logitsWidth(); token < this.vocabularySize; token++) {
			allowed.remove(token);
		}
		int count = allowed.count();
		if (!this.partialLogits || slot.sequence.isProbing() || count == 0
				|| count > this.vocabularySize / PARTIAL_LOGITS_SHARE) {
			return null;
		}
		int[] tokens = new int[count];
		allowed.copyTo(tokens);
		return tokens;
	}

}

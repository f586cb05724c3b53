package dev.formwork.generation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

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

	/**
	 * Has the model read the next {@code count} tokens of a sequence. If any of them
	 * needs logits, they must be all that the sequence has.
	 */
	void add(Slot slot, LanguageModel.Cache cache, int count) {
		Sequence sequence = slot.sequence;
		int end = cache.length() + count;
		boolean wantsLogits = end == sequence.length();
		sequence.trace().reading(end);
		this.slots.add(slot);
		this.steps.add(new Step(cache, Arrays.copyOfRange(sequence.tokens(), cache.length(), end), wantsLogits,
				wantsLogits ? end - 1 - sequence.firstTokenNeedingLogits() : 0));
		if (this.masks.size() < this.slots.size()) {
			this.masks.add(new AllowedTokens(this.vocabularySize));
		}
	}

	/**
	 * Gives a token to each sequence that has been read to its end. An exception is the
	 * model's, and leaves the caches in an unknown state.
	 */
	void run() {
		int entries = this.steps.stream().mapToInt((step) -> step.earlierRows() + 1).sum();
		int[] @Nullable [] wanted = new int[entries][];
		float[] @Nullable [] rows = new float[entries][];
		try (LanguageModel.Pass pass = this.model.forward(this.steps)) {
			// A GPU is still at work on the pass, so the masks cost no time here.
			for (int i = 0, last = -1, buffers = 0; i < this.steps.size(); i++) {
				last += this.steps.get(i).earlierRows() + 1;
				if (this.steps.get(i).wantsLogits()) {
					Slot slot = this.slots.get(i);
					for (int token : slot.sequence.tokensNeedingLogits()) {
						rows[last - (slot.sequence.length() - 1 - token)] = buffer(buffers++);
					}
					wanted[last] = mask(slot, this.masks.get(i));
				}
			}
			pass.readLogits(wanted, rows);
		}
		for (int i = 0, first = 0; i < this.steps.size(); i++) {
			int end = first + this.steps.get(i).earlierRows() + 1;
			if (this.steps.get(i).wantsLogits() && !this.slots.get(i).sequence.isOver()) {
				sample(this.slots.get(i), Arrays.stream(rows, first, end).filter(Objects::nonNull).toList(),
						this.masks.get(i));
			}
			first = end;
		}
	}

	/**
	 * @param rows those of the forced tokens that await judging, then the next token's
	 */
	private void sample(Slot slot, List<float[]> rows, AllowedTokens allowed) {
		Sequence sequence = slot.sequence;
		slot.suspect = false;
		if (sequence.isProbing()) {
			sequence.probe(rows.getLast(), Math.min(this.vocabularySize, this.model.logitsWidth()), allowed);
		}
		slot.guard(() -> {
			rows.subList(0, rows.size() - 1).forEach(sequence.processor()::judgeForced);
			sequence.sample(rows.getLast(), allowed, this.sampler);
		});
	}

	private float[] buffer(int index) {
		if (index == this.logits.size()) {
			float[] row = new float[Math.max(this.model.logitsWidth(), this.vocabularySize)];
			// The model never writes the places of the ids that only its tokenizer has.
			Arrays.fill(row, Float.NEGATIVE_INFINITY);
			this.logits.add(row);
		}
		return this.logits.get(index);
	}

	/** Computes a mask, and returns its tokens if they are few enough to ask for. */
	private int @Nullable [] mask(Slot slot, AllowedTokens allowed) {
		slot.guard(() -> slot.sequence.allow(allowed));
		// A tokenizer may have ids that the model has no logit for.
		for (int token = this.model.logitsWidth(); token < this.vocabularySize; token++) {
			allowed.remove(token);
		}
		int count = allowed.count();
		if (!this.partialLogits || slot.sequence.needsAllLogits() || count == 0
				|| count > this.vocabularySize / PARTIAL_LOGITS_SHARE) {
			return null;
		}
		int[] tokens = new int[count];
		allowed.copyTo(tokens);
		return tokens;
	}

}

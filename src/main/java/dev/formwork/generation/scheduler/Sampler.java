package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.text.Vocabulary;

/**
 * Samples a token from the allowed ones, with temperature, min-p, top-k and top-p applied
 * in that order.
 * <p>
 * The allowed tokens and their logits are first gathered into dense arrays, and no other
 * logit is read. So top-k of 5 means the five likeliest allowed tokens, and no bias or
 * cut-off can choose a forbidden token or leave none. Nothing is allocated, except for
 * log probabilities. All of a model's sequences share one sampler.
 */
final class Sampler {

	/** Tokens this far below the best have less than 1e-6 of the mass, all together. */
	private static final double NEGLIGIBLE = -27;

	private final int[] tokens;

	private final float[] values;

	/** A max-heap of candidates: value in the high half, inverted index in the low. */
	private final long[] heap;

	private int size;

	private int best;

	Sampler(int vocabularySize) {
		this.tokens = new int[vocabularySize];
		this.values = new float[vocabularySize];
		this.heap = new long[vocabularySize];
	}

	int sample(float[] logits, AllowedTokens allowed, Sampling sampling, RandomGenerator random) {
		gather(logits, allowed);
		if (sampling.isGreedy() || this.size == 1) {
			return this.tokens[this.best];
		}
		double total = weigh(sampling.temperature(), Math.max(NEGLIGIBLE, Math.log(sampling.minP())));
		boolean cutsByCount = sampling.topK() > 0 && sampling.topK() < this.size;
		if (!cutsByCount && sampling.topP() >= 1) {
			double rest = random.nextDouble() * total;
			int index = 0;
			for (; index < this.size - 1 && rest >= this.values[index]; index++) {
				rest -= this.values[index];
			}
			return this.tokens[index];
		}
		return sampleLikeliest(cutsByCount ? sampling.topK() : 0, sampling.topP(), total, random);
	}

	int likeliest(float[] logits, AllowedTokens allowed) {
		gather(logits, allowed);
		return this.tokens[this.best];
	}

	/** The token's log probability among the allowed ones, before temperature. */
	TokenLogprob logprob(int token, float[] logits, AllowedTokens allowed, int alternatives, Vocabulary vocabulary) {
		gather(logits, allowed);
		double max = this.values[this.best];
		double sum = 0;
		for (int i = 0; i < this.size; i++) {
			sum += Math.exp(this.values[i] - max);
		}
		double normaliser = max + Math.log(sum);
		List<TokenLogprob> top = new ArrayList<>();
		int heapSize = (alternatives > 0) ? heapify(Float.NEGATIVE_INFINITY) : 0;
		while (heapSize > 0 && top.size() < alternatives) {
			int index = pop(heapSize--);
			top.add(new TokenLogprob(vocabulary.bytes(this.tokens[index]), this.values[index] - normaliser, List.of()));
		}
		return new TokenLogprob(vocabulary.bytes(token), logits[token] - normaliser, top);
	}

	private void gather(float[] logits, AllowedTokens allowed) {
		this.size = allowed.copyTo(this.tokens);
		if (this.size == 0) {
			throw new IllegalStateException("The mask is empty");
		}
		float max = Float.NEGATIVE_INFINITY;
		int best = 0;
		for (int i = 0; i < this.size; i++) {
			float logit = logits[this.tokens[i]];
			this.values[i] = logit;
			if (logit > max) {
				max = logit;
				best = i;
			}
		}
		if (!Float.isFinite(max)) {
			throw new IllegalStateException("The model's logits are not finite numbers");
		}
		this.best = best;
	}

	/** Turns logits into weights, drops those below the floor, and returns their sum. */
	private double weigh(double temperature, double floor) {
		float max = this.values[this.best];
		double total = 0;
		int kept = 0;
		for (int i = 0; i < this.size; i++) {
			double scaled = (this.values[i] - max) / temperature;
			if (scaled >= floor) {
				this.tokens[kept] = this.tokens[i];
				this.values[kept] = (float) Math.exp(scaled);
				total += this.values[kept++];
			}
		}
		this.size = kept;
		return total;
	}

	/**
	 * Applies top-k and then top-p by popping a heap, which sorts only what is kept. A
	 * popped entry lands just past the heap's end, so the best is last in the array.
	 */
	private int sampleLikeliest(int topK, double topP, double total, RandomGenerator random) {
		// Tokens below this weight are together less than the tail that top-p drops.
		float floor = (topK > 0) ? 0 : (float) Math.min(1, (1 - topP) * total / this.size);
		int count = heapify(floor);
		int heapSize = count;
		if (topK > 0) {
			total = 0;
			while (count - heapSize < topK) {
				total += this.values[pop(heapSize--)];
			}
		}
		int last = (topK > 0) ? heapSize : 0;
		int at = count;
		double mass = 0;
		do {
			at--;
			mass += this.values[(at >= heapSize) ? indexOf(this.heap[at]) : pop(heapSize--)];
		}
		while (at > last && mass < topP * total);
		double rest = random.nextDouble() * mass;
		int chosen = count - 1;
		for (; chosen > at && rest >= this.values[indexOf(this.heap[chosen])]; chosen--) {
			rest -= this.values[indexOf(this.heap[chosen])];
		}
		return this.tokens[indexOf(this.heap[chosen])];
	}

	private int heapify(float floor) {
		int count = 0;
		for (int i = 0; i < this.size; i++) {
			if (this.values[i] >= floor && this.values[i] > Float.NEGATIVE_INFINITY) {
				int bits = Float.floatToRawIntBits(this.values[i]);
				// Negative floats sort backwards as ints, unless their other bits are
				// flipped.
				int ordered = bits ^ ((bits >> 31) >>> 1);
				this.heap[count++] = ((long) ordered << 32) | (Integer.MAX_VALUE - i);
			}
		}
		for (int i = count / 2 - 1; i >= 0; i--) {
			siftDown(i, count);
		}
		return count;
	}

	private int pop(int heapSize) {
		long top = this.heap[0];
		this.heap[0] = this.heap[heapSize - 1];
		this.heap[heapSize - 1] = top;
		siftDown(0, heapSize - 1);
		return indexOf(top);
	}

	private void siftDown(int at, int heapSize) {
		long entry = this.heap[at];
		for (int child = 2 * at + 1; child < heapSize; child = 2 * at + 1) {
			if (child + 1 < heapSize && this.heap[child + 1] > this.heap[child]) {
				child++;
			}
			if (entry >= this.heap[child]) {
				break;
			}
			this.heap[at] = this.heap[child];
			at = child;
		}
		this.heap[at] = entry;
	}

	private static int indexOf(long entry) {
		return Integer.MAX_VALUE - (int) entry;
	}

}

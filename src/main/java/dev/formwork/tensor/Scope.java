package dev.formwork.tensor;

import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The operations of one forward pass, and the owner of their results. A backend may only
 * record the operations, and run them all once the pass ends with {@link #logits} or
 * {@link #evaluate}. No operation changes its arguments, caches and states apart.
 */
public interface Scope extends AutoCloseable {

	/** A tensor of these values, given row after row. */
	Tensor tensor(float[] values, int rows, int columns);

	/** The table's row for each id. */
	Tensor embed(Matrix table, int[] ids);

	/** {@code x} times the transpose of {@code weights}. */
	Tensor linear(Tensor x, Matrix weights);

	/** The sum; a {@code y} of one row is added to every row of {@code x}. */
	Tensor add(Tensor x, Tensor y);

	Tensor scale(Tensor x, float factor);

	/** {@code activation(gate) * x}, element by element. */
	Tensor gate(Activation activation, Tensor gate, Tensor x);

	/**
	 * The gate of gpt-oss: {@code g * sigmoid(sharpness * g) * (u + 1)}, where {@code g}
	 * is {@code gate} capped at the limit, and {@code u} is {@code x} clamped to the
	 * limit on both sides.
	 */
	@Internal
	default Tensor clampedGate(Tensor gate, Tensor x, float sharpness, float limit) {
		throw lacks("clamped gates");
	}

	/**
	 * The product, element by element; a {@code y} of one column multiplies every column
	 * of {@code x}.
	 */
	@Internal
	default Tensor multiply(Tensor x, Tensor y) {
		throw lacks("products of tensors");
	}

	@Internal
	default Tensor sigmoid(Tensor x) {
		throw lacks("sigmoid");
	}

	/**
	 * Divides each run of {@code width} columns by {@code sqrt(mean square + epsilon)},
	 * and multiplies it by {@code weight}, which is one row of that width, if there is
	 * one.
	 */
	Tensor rmsNorm(Tensor x, int width, @Nullable Tensor weight, float epsilon);

	/**
	 * Applies the rotary embedding to every head of every row, at that row's position.
	 */
	Tensor rope(Tensor x, Rope rope, List<Span> spans);

	/**
	 * Writes each span's rows of keys and values into its cache at the span's positions,
	 * and forgets any later ones. A span starts no later than its cache ends.
	 */
	void store(Tensor keys, Tensor values, List<Span> spans, List<KvCache> caches);

	/**
	 * Causal attention of each span's queries over its cache, which already holds the
	 * span's own positions. Consecutive query heads share a head of the cache.
	 * @param scale multiplies each dot product before the softmax
	 * @param window how many positions a query sees, counting back from its own and
	 * including it; {@link Integer#MAX_VALUE} for all
	 */
	Tensor attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window);

	/**
	 * The same with attention sinks: each query head has one more score in its softmax,
	 * which belongs to no position and has no value.
	 * @param sinks one row, with that score for each query head
	 */
	@Internal
	default Tensor attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window,
			Tensor sinks) {
		throw lacks("attention sinks");
	}

	/** Continues each span from its state, and stages the state after the span. */
	@Internal
	default Tensor convolve(Tensor x, Convolution convolution, List<Span> spans, List<RecurrentState> states) {
		throw lacks("convolutions");
	}

	/** Continues each span from its state, and stages the state after the span. */
	@Internal
	default Tensor deltaRule(DeltaRule.Inputs inputs, DeltaRule rule, List<Span> spans, List<RecurrentState> states) {
		throw lacks("delta rule");
	}

	/**
	 * Sends each row's token to the experts with the highest logits. An expert's weight
	 * is its softmax probability, times its scale.
	 * @param renormalizes whether the softmax is over the chosen experts alone
	 * @param scales one row with a factor for each expert, or null
	 */
	@Internal
	default Routes route(Tensor logits, int chosen, boolean renormalizes, @Nullable Tensor scales) {
		throw lacks("experts");
	}

	/** The given rows, in that order. */
	Tensor selectRows(Tensor x, int[] rows);

	Tensor sliceColumns(Tensor x, int first, int count);

	/**
	 * Frees every tensor that this scope has made but these, so that a pass takes the
	 * memory of one layer and not of all. Work that depends on a freed tensor is not
	 * lost.
	 */
	void keepOnly(Tensor... tensors);

	/**
	 * Ends the pass: starts computing {@code linear(x, head)} and every cache written in
	 * this scope, and may return before they are done.
	 */
	Logits logits(Tensor x, Matrix head);

	/** As {@link #logits}, with each turned into {@code cap * tanh(logit / cap)}. */
	@Internal
	default Logits cappedLogits(Tensor x, Matrix head, float cap) {
		return new SoftCappedLogits(logits(x, head), head.rows(), cap);
	}

	/**
	 * Lets a backend that records start on a tensor, and on the caches written so far,
	 * while the rest of the pass is recorded.
	 */
	@Internal
	default void startEvaluating(Tensor x) {
	}

	/** Ends a pass that needs no logits: computes every cache written in this scope. */
	void evaluate();

	/** Computes a tensor now and returns it row after row. For tests and self-checks. */
	float[] read(Tensor x);

	/** Frees every tensor that this scope has made, whether or not the pass ended. */
	@Override
	void close();

	private static UnsupportedOperationException lacks(String operation) {
		return new UnsupportedOperationException("This backend has no " + operation);
	}

}

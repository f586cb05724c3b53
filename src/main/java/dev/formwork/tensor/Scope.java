package dev.formwork.tensor;

import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The operations of one forward pass, and the owner of their results. A backend may only
 * record the operations, and run them all once the pass ends with {@link #logits} or
 * {@link #evaluate}. No operation changes its arguments, caches apart.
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
	 * Sends each row's token to the experts with the highest logits. An expert's weight
	 * is its softmax probability, times its scale.
	 * @param renormalizes whether the softmax is over the chosen experts alone
	 * @param scales one row with a factor for each expert, or null
	 */
	@Internal
	default Routes route(Tensor logits, int chosen, boolean renormalizes, @Nullable Tensor scales) {
		throw new UnsupportedOperationException("This backend has no experts");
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

	/** Ends a pass that needs no logits: computes every cache written in this scope. */
	void evaluate();

	/** Computes a tensor now and returns it row after row. For tests and self-checks. */
	float[] read(Tensor x);

	/** Frees every tensor that this scope has made, whether or not the pass ended. */
	@Override
	void close();

}

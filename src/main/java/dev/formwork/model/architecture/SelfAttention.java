package dev.formwork.model.architecture;

import dev.formwork.model.ModelException;
import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Grouped-query attention. Writing to the KV cache and attending to it are separate
 * steps, because in the last layer most prompt tokens need only be written.
 *
 * @param writer null for a layer that shares an earlier layer's cache
 * @param cacheLayer the layer whose cache this one reads: its own, unless it has no
 * writer
 * @param window how many positions a token sees, or {@link #NO_WINDOW}
 */
record SelfAttention(Linear query, @Nullable RmsNorm queryNorm, @Nullable Writer writer, Linear output, Rope rope,
		float scale, int window, int cacheLayer) {

	static final int NO_WINDOW = Integer.MAX_VALUE;

	SelfAttention {
		if (writer != null && query.weight().rows() % writer.key().weight().rows() != 0) {
			throw new ModelException("num_attention_heads in config.json is no multiple of num_key_value_heads");
		}
	}

	void write(Scope scope, RowLayout layout, Tensor x) {
		Writer writer = this.writer;
		if (writer == null) {
			return;
		}
		Tensor keys = writer.key().apply(scope, x);
		Tensor values = (writer.value() != null) ? writer.value().apply(scope, x) : keys;
		scope.store(turned(scope, normed(scope, writer.keyNorm(), keys), layout),
				normed(scope, writer.valueNorm(), values), layout.spans(), layout.caches(this.cacheLayer));
	}

	Tensor read(Scope scope, RowLayout layout, Tensor x) {
		Tensor queries = turned(scope, normed(scope, this.queryNorm, this.query.apply(scope, x)), layout);
		return this.output.apply(scope,
				scope.attend(queries, layout.spans(), layout.caches(this.cacheLayer), this.scale, this.window));
	}

	int headSize() {
		return this.rope.headSize();
	}

	int cacheHeads() {
		return (this.writer != null) ? this.writer.key().weight().rows() / headSize() : 0;
	}

	private Tensor turned(Scope scope, Tensor x, RowLayout layout) {
		return (this.rope.pairs() > 0) ? scope.rope(x, this.rope, layout.spans()) : x;
	}

	private static Tensor normed(Scope scope, @Nullable RmsNorm norm, Tensor x) {
		return (norm != null) ? norm.apply(scope, x) : x;
	}

	/**
	 * The projections and norms that compute a layer's keys and values.
	 *
	 * @param value null where the keys' projection serves for the values too
	 */
	record Writer(Linear key, @Nullable RmsNorm keyNorm, @Nullable Linear value, @Nullable RmsNorm valueNorm) {
	}

}

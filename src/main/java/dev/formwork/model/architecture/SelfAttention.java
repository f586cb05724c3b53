package dev.formwork.model.architecture;

import java.util.List;

import dev.formwork.model.ModelException;
import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Grouped-query attention.
 *
 * @param writer null for a layer that shares an earlier layer's cache
 * @param cacheLayer the layer whose cache this one reads: its own, unless it has no
 * writer. Layers that share a cache have the same window.
 * @param window how many positions a token sees, or {@link #NO_WINDOW}
 * @param sinks a score for each head that takes a share of its attention, if it has sinks
 * @param outputGate gives the logits of a factor for each column of the attended values,
 * if they are gated
 */
record SelfAttention(Linear query, @Nullable RmsNorm queryNorm, @Nullable Writer writer, Linear output, Rope rope,
		float scale, int window, int cacheLayer, @Nullable Tensor sinks, @Nullable Linear outputGate) implements Mixer {

	static final int NO_WINDOW = Integer.MAX_VALUE;

	SelfAttention {
		if (writer != null && query.weight().rows() % writer.key().weight().rows() != 0) {
			throw new ModelException("num_attention_heads in config.json is no multiple of num_key_value_heads");
		}
	}

	SelfAttention(Linear query, @Nullable RmsNorm queryNorm, @Nullable Writer writer, Linear output, Rope rope,
			float scale, int window, int cacheLayer) {
		this(query, queryNorm, writer, output, rope, scale, window, cacheLayer, null, null);
	}

	SelfAttention withSinks(Tensor scores) {
		return new SelfAttention(this.query, this.queryNorm, this.writer, this.output, this.rope, this.scale,
				this.window, this.cacheLayer, scores, this.outputGate);
	}

	SelfAttention withOutputGate(Linear gate) {
		return new SelfAttention(this.query, this.queryNorm, this.writer, this.output, this.rope, this.scale,
				this.window, this.cacheLayer, this.sinks, gate);
	}

	@Override
	public Memory memory() {
		int headSize = this.rope.headSize();
		return (this.writer != null)
				? new Memory(new Heads(this.writer.key().weight().rows() / headSize, headSize, this.window), 0, 0)
				: Memory.NONE;
	}

	@Override
	public Tensor write(Scope scope, RowLayout layout, Tensor x) {
		Writer writer = this.writer;
		if (writer != null) {
			Tensor keys = writer.key().apply(scope, x);
			Tensor values = (writer.value() != null) ? writer.value().apply(scope, x) : keys;
			scope.store(turned(scope, normed(scope, writer.keyNorm(), keys), layout),
					normed(scope, writer.valueNorm(), values), layout.spans(), layout.caches(this.cacheLayer));
		}
		return x;
	}

	@Override
	public Tensor read(Scope scope, RowLayout layout, Tensor x) {
		Tensor queries = turned(scope, normed(scope, this.queryNorm, this.query.apply(scope, x)), layout);
		List<KvCache> caches = layout.caches(this.cacheLayer);
		Tensor attended = (this.sinks != null)
				? scope.attend(queries, layout.spans(), caches, this.scale, this.window, this.sinks)
				: scope.attend(queries, layout.spans(), caches, this.scale, this.window);
		if (this.outputGate != null) {
			attended = scope.multiply(attended, scope.sigmoid(this.outputGate.apply(scope, x)));
		}
		return this.output.apply(scope, attended);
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

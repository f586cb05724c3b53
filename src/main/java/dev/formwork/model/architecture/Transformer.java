package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.architecture.Architecture.Layer;
import dev.formwork.support.Internal;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Logits;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Runs an architecture's forward pass over a batch of sequences. It owns its backend.
 * <p>
 * The batch is ragged: the tokens of all steps are the rows of one tensor, without
 * padding, and a {@link RowLayout} says whose they are. A prefill chunk of 100 tokens and
 * two decode steps make 102 rows. Only attention treats the sequences separately, since
 * each has its own KV cache.
 * <p>
 * Once the last layer that has a cache has written it, the rows that need no logits are
 * dropped. In the example, 3 rows go on, or 2 if more of the prompt follows the chunk.
 */
@Internal
public final class Transformer implements LanguageModel {

	private final Backend backend;

	private final Architecture architecture;

	/** The attention of the layers that have a cache, which are the first ones. */
	private final List<SelfAttention> writers;

	Transformer(Backend backend, Architecture architecture) {
		this.backend = backend;
		this.architecture = architecture;
		this.writers = architecture.layers()
			.stream()
			.map(Layer::attention)
			.takeWhile((attention) -> attention.writer() != null)
			.toList();
	}

	public void warmUp() {
		this.backend.warmUp();
	}

	@Override
	public int logitsWidth() {
		return this.architecture.head().rows();
	}

	@Override
	public int contextLength() {
		return this.architecture.contextLength();
	}

	@Override
	public long cacheBytes(int tokens) {
		long bytes = 0;
		for (SelfAttention writer : this.writers) {
			bytes += this.backend.cacheBytes(writer.cacheHeads(), writer.headSize(), tokens);
		}
		return bytes;
	}

	@Override
	public int maxLogitRows() {
		return Integer.MAX_VALUE;
	}

	@Override
	public Cache newCache() {
		return new SequenceCache(this.writers.stream()
			.map((writer) -> this.backend.newCache(writer.cacheHeads(), writer.headSize()))
			.toList(), 0);
	}

	/** A pass that throws leaves every cache at the length that it had. */
	@Override
	public Pass forward(List<Step> steps) {
		Scope scope = this.backend.openScope();
		try {
			Logits logits = run(scope, steps);
			steps.forEach((step) -> cacheOf(step).length += step.tokens().length);
			return new RunningPass(scope, logits, List.copyOf(steps), logitsWidth(), this.architecture.logitCap());
		}
		catch (RuntimeException | Error ex) {
			scope.close();
			throw ex;
		}
	}

	private @Nullable Logits run(Scope scope, List<Step> steps) {
		Architecture model = this.architecture;
		int[] tokens = tokens(steps);
		RowLayout layout = allRows(steps);
		Tensor x = scope.embed(model.embedding(), tokens);
		x = (model.embeddingScale() != 1) ? scope.scale(x, model.embeddingScale()) : x;
		Tensor layerInputs = (model.layerInputs() != null) ? model.layerInputs().embed(scope, tokens, x) : null;
		for (int i = 0; i < model.layers().size(); i++) {
			Layer layer = model.layers().get(i);
			Tensor normed = layer.inputNorm().apply(scope, x);
			layer.attention().write(scope, layout, normed);
			if (i == this.writers.size() - 1) {
				// The caches are complete, so only the rows that lead to logits go on.
				int[] rows = lastRowsOf(steps);
				if (rows.length == 0) {
					scope.evaluate();
					return null;
				}
				if (rows.length < tokens.length) {
					layout = lastRows(steps);
					x = scope.selectRows(x, rows);
					normed = scope.selectRows(normed, rows);
					layerInputs = (layerInputs != null) ? scope.selectRows(layerInputs, rows) : null;
				}
			}
			x = layer.finish(scope, x, layer.attention().read(scope, layout, normed), layerInputs);
			scope.keepOnly(x, Objects.requireNonNullElse(layerInputs, x));
		}
		x = model.norm().apply(scope, x);
		return scope.logits((model.logitScale() != 1) ? scope.scale(x, model.logitScale()) : x, model.head());
	}

	private int[] tokens(List<Step> steps) {
		int[] tokens = new int[steps.stream().mapToInt((step) -> step.tokens().length).sum()];
		int at = 0;
		for (Step step : steps) {
			if (step.tokens().length == 0) {
				throw new IllegalArgumentException("A step has no tokens");
			}
			for (int token : step.tokens()) {
				if (token < 0 || token >= this.architecture.embedding().rows()) {
					throw new IllegalArgumentException("The model has no token " + token);
				}
				tokens[at++] = token;
			}
		}
		return tokens;
	}

	private static RowLayout allRows(List<Step> steps) {
		return new RowLayout(
				steps.stream().map((step) -> new Span(step.cache().length(), step.tokens().length)).toList(),
				steps.stream().map((step) -> cacheOf(step).layers).toList());
	}

	private static RowLayout lastRows(List<Step> steps) {
		List<Step> wanting = steps.stream().filter(Step::wantsLogits).toList();
		return new RowLayout(wanting.stream().map(Transformer::logitSpan).toList(), allRows(wanting).sequences());
	}

	private static Span logitSpan(Step step) {
		int rows = step.earlierRows() + 1;
		return new Span(step.cache().length() + step.tokens().length - rows, rows);
	}

	private static int[] lastRowsOf(List<Step> steps) {
		List<Integer> rows = new ArrayList<>();
		int end = 0;
		for (Step step : steps) {
			end += step.tokens().length;
			for (int row = end - 1 - step.earlierRows(); step.wantsLogits() && row < end; row++) {
				rows.add(row);
			}
		}
		return rows.stream().mapToInt(Integer::intValue).toArray();
	}

	private static SequenceCache cacheOf(Step step) {
		return (SequenceCache) step.cache();
	}

	@Override
	public void close() {
		this.backend.close();
	}

	private static final class SequenceCache implements Cache {

		private final List<KvCache> layers;

		private int length;

		SequenceCache(List<KvCache> layers, int length) {
			this.layers = layers;
			this.length = length;
		}

		@Override
		public int length() {
			return this.length;
		}

		@Override
		public Cache copyPrefix(int length) {
			Objects.checkFromToIndex(0, length, this.length);
			return new SequenceCache(this.layers.stream().map((layer) -> layer.copyPrefix(length)).toList(), length);
		}

		@Override
		public void close() {
			this.layers.forEach(KvCache::close);
		}

	}

}

package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import dev.formwork.model.LanguageModel;
import dev.formwork.model.architecture.Architecture.Layer;
import dev.formwork.support.Internal;
import dev.formwork.tensor.Backend;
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
 * two decode steps make 102 rows. Only a {@link Mixer} treats the sequences separately,
 * since each has its own cache.
 * <p>
 * Once the last layer that has a cache has written it, the rows that need no logits are
 * dropped. In the example, 3 rows go on, or 2 if more of the prompt follows the chunk.
 */
@Internal
public final class Transformer implements LanguageModel {

	private final Backend backend;

	private final Architecture architecture;

	/** What the layers keep of a sequence. Later layers than these keep nothing. */
	private final List<Mixer.Memory> memories;

	private final long weightBytes;

	private final float[] unreadLogits;

	Transformer(Backend backend, Architecture architecture) {
		this.weightBytes = backend.bytesInUse();
		this.backend = backend;
		this.architecture = architecture;
		this.unreadLogits = new float[architecture.head().rows()];
		this.memories = architecture.layers()
			.stream()
			.map((layer) -> layer.mixer().memory())
			.takeWhile((memory) -> !memory.equals(Mixer.Memory.NONE))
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
	public long weightBytes() {
		return this.weightBytes;
	}

	@Override
	public long cacheBytes(int tokens) {
		long bytes = 0;
		for (Mixer.Memory memory : this.memories) {
			Mixer.Heads heads = memory.keysAndValues();
			bytes += (heads != null) ? AttentionCaches.bytes(this.backend, heads, tokens) : 0;
			// A pass holds both the state that it reads and the one that it writes.
			bytes += (tokens > 0) ? 2 * memory.stateBytes() : 0;
		}
		return bytes;
	}

	/** The memory of a sliding window is counted for passes of the usual length. */
	@Override
	public boolean prefersLongPasses() {
		return this.backend.prefersLongPasses() && !hasSlidingWindows();
	}

	@Override
	public boolean canTruncate() {
		return true;
	}

	@Override
	public int maxLogitRows() {
		return Integer.MAX_VALUE;
	}

	@Override
	public Cache newCache() {
		return SequenceCache.empty(this.backend, this.memories);
	}

	@Override
	public boolean isRecurrent() {
		return this.memories.stream().anyMatch((memory) -> memory.states() > 0);
	}

	@Override
	public boolean usesSnapshots() {
		return isRecurrent() || hasSlidingWindows();
	}

	private boolean hasSlidingWindows() {
		return this.memories.stream()
			.anyMatch((memory) -> memory.keysAndValues() != null && memory.keysAndValues().isSliding());
	}

	/** A pass that throws leaves every cache at the length that it had. */
	@Override
	public Pass forward(List<Step> steps) {
		steps.forEach((step) -> cacheOf(step).slideWindows());
		Scope scope = this.backend.openScope();
		try {
			Logits logits = run(scope, steps);
			steps.forEach((step) -> cacheOf(step).commit(step.tokens().length));
			return new RunningPass(scope, logits, List.copyOf(steps), this.unreadLogits);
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
			Tensor written = layer.mixer().write(scope, layout, layer.inputNorm().apply(scope, x));
			if (i == this.memories.size() - 1) {
				// The caches are complete, so only the rows that lead to logits go on.
				int[] rows = lastRowsOf(steps);
				if (rows.length == 0) {
					scope.evaluate();
					return null;
				}
				if (rows.length < tokens.length) {
					layout = lastRows(steps);
					x = scope.selectRows(x, rows);
					written = scope.selectRows(written, rows);
					layerInputs = (layerInputs != null) ? scope.selectRows(layerInputs, rows) : null;
				}
			}
			x = layer.finish(scope, x, layer.mixer().read(scope, layout, written), layerInputs);
			scope.keepOnly(x, Objects.requireNonNullElse(layerInputs, x));
			// After 1, 2, 4, 8… layers, so that a device starts early and is seldom
			// called.
			if (Integer.bitCount(i + 1) == 1 && i + 1 < model.layers().size()) {
				scope.startEvaluating(x);
			}
		}
		x = model.norm().apply(scope, x);
		x = (model.logitScale() != 1) ? scope.scale(x, model.logitScale()) : x;
		return (model.logitCap() > 0) ? scope.cappedLogits(x, model.head(), model.logitCap())
				: scope.logits(x, model.head());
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
				steps.stream().map(Transformer::cacheOf).toList());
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

}

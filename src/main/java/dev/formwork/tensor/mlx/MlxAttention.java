package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * The operations of one pass that depend on where a row stands in its sequence. Each
 * sequence attends to its own cache, so a batch needs no padding.
 */
final class MlxAttention {

	private final MlxBackend backend;

	private final Graph graph;

	/** The owner of positions and masks, which every layer of the pass uses. */
	private final Graph shared;

	private final Map<List<Span>, MlxArray> positions = new HashMap<>();

	private final Map<Band, MlxArray> masks = new HashMap<>();

	private final Set<MlxCache> written = new LinkedHashSet<>();

	MlxAttention(MlxBackend backend, Graph graph, Graph shared) {
		this.backend = backend;
		this.graph = graph;
		this.shared = shared;
	}

	/**
	 * Treats each row as a sequence of one token, so that any mix of spans takes one
	 * kernel call.
	 */
	MlxArray rope(Tensor x, Rope rope, List<Span> spans) {
		MlxArray rowPositions = this.positions.computeIfAbsent(List.copyOf(spans), (_) -> this.shared
			.integers(spans.stream().flatMapToInt((span) -> IntStream.range(span.position(), span.end())).toArray()));
		MlxArray heads = this.graph.reshape(MlxTensor.arrayOf(x), x.rows(), -1, 1, rope.headSize());
		heads = (rope.amplitude() != 1) ? this.graph.multiply(heads, this.backend.constants().amplitudes(rope)) : heads;
		return this.graph.reshape(
				this.graph.rope(heads, 2 * rope.pairs(), rowPositions, this.backend.constants().periods(rope)),
				x.rows(), x.columns());
	}

	void store(Tensor keys, Tensor values, List<Span> spans, List<KvCache> caches) {
		for (int i = 0, row = 0; i < spans.size(); row += spans.get(i++).rows()) {
			MlxCache cache = (MlxCache) caches.get(i);
			Span span = spans.get(i);
			cache.write(heads(keys, row, span, cache), heads(values, row, span, cache), span);
			this.written.add(cache);
		}
	}

	MlxArray attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window,
			@Nullable Tensor sinks) {
		MlxArray sinkScores = (sinks != null) ? this.graph.reshape(MlxTensor.arrayOf(sinks), -1) : null;
		List<MlxArray> parts = new ArrayList<>();
		for (int i = 0, row = 0; i < spans.size(); row += spans.get(i++).rows()) {
			MlxCache cache = (MlxCache) caches.get(i);
			Span span = spans.get(i);
			MlxArray heads = attend(heads(queries, row, span, cache), span, cache, scale, window, sinkScores);
			parts.add(this.graph.reshape((span.rows() == 1) ? heads : this.graph.transpose(heads, 0, 2, 1, 3),
					span.rows(), queries.columns()));
		}
		return (parts.size() == 1) ? parts.getFirst() : this.graph.concatenate(parts, 0);
	}

	private MlxArray attend(MlxArray queries, Span span, MlxCache cache, float scale, int window,
			@Nullable MlxArray sinks) {
		int first = Math.max(0, span.position() - window + 1);
		int keys = span.end() - first;
		List<MlxArray> seen = cache.view(this.graph, first, span.end());
		if (span.rows() > 1 && keys <= window) {
			return this.graph.causalAttention(queries, seen.getFirst(), seen.getLast(), scale, sinks);
		}
		return this.graph.maskedAttention(queries, seen.getFirst(), seen.getLast(), scale,
				(span.rows() > 1) ? this.masks.computeIfAbsent(new Band(span.rows(), keys, window), this::mask) : null,
				sinks);
	}

	/** The arrays of every cache that this pass has written. */
	List<MlxArray> writtenArrays() {
		return this.written.stream().flatMap((cache) -> cache.arrays().stream()).toList();
	}

	/** A span's rows as {@code [1, heads, rows, headSize]}. Nothing is copied. */
	private MlxArray heads(Tensor x, int firstRow, Span span, MlxCache cache) {
		MlxArray rows = (span.rows() == x.rows()) ? MlxTensor.arrayOf(x) : this.graph.slice(MlxTensor.arrayOf(x),
				new int[] { firstRow, 0 }, new int[] { firstRow + span.rows(), x.columns() });
		return (span.rows() == 1) ? this.graph.reshape(rows, 1, -1, 1, cache.headSize())
				: this.graph.transpose(this.graph.reshape(rows, 1, span.rows(), -1, cache.headSize()), 0, 2, 1, 3);
	}

	private MlxArray mask(Band band) {
		try (Arena arena = Arena.ofConfined()) {
			MemorySegment visible = arena.allocate((long) band.queries() * band.keys());
			for (int query = 0; query < band.queries(); query++) {
				int end = band.keys() - band.queries() + query + 1;
				int start = Math.max(0, end - band.window());
				visible.asSlice((long) query * band.keys() + start, end - start).fill((byte) 1);
			}
			return this.shared.array(visible, ElementType.BOOL, band.queries(), band.keys());
		}
	}

	/** The mask of a sliding window, whose last query belongs to the last key. */
	private record Band(int queries, int keys, int window) {
	}

}

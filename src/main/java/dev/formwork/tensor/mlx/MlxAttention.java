package dev.formwork.tensor.mlx;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.mlx.CohortAttention.Member;
import org.jspecify.annotations.Nullable;

/**
 * The operations of one pass that depend on where a row stands in its sequence. The
 * sequences that decode are served a {@link Cohort} at a time, and any other by itself.
 */
final class MlxAttention {

	/** A longer span would make the others' padding cost more than its own call. */
	private static final int SHORT_SPAN = 8;

	private final MlxBackend backend;

	private final Graph graph;

	/** The owner of positions and masks, which every layer of the pass uses. */
	private final Graph shared;

	private final Map<List<Span>, MlxArray> positions = new HashMap<>();

	private final Map<Band, MlxArray> masks = new HashMap<>();

	private final CohortAttention cohorts;

	private final Set<MlxCache> written = new LinkedHashSet<>();

	MlxAttention(MlxBackend backend, Graph graph, Graph shared) {
		this.backend = backend;
		this.graph = graph;
		this.shared = shared;
		this.cohorts = new CohortAttention(graph, shared);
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
		Collection<List<Part>> groups = group(spans, caches,
				(part) -> part.cache().suitsCohort(part.span(), SHORT_SPAN) ? part.cache().extent() : part);
		// A cache that is written alone dissolves its cohort, so those come first.
		groups.stream().filter((group) -> group.size() == 1).map(List::getFirst).forEach((part) -> {
			part.cache().write(heads(keys, part), heads(values, part), part.span());
			this.written.add(part.cache());
		});
		groups.stream().filter((group) -> group.size() > 1).forEach((group) -> {
			group.forEach((part) -> part.cache().prepareToWrite(part.span()));
			Cohort cohort = Cohort.of(group.stream().map(Part::cache).toList(), this.graph.sibling());
			this.cohorts.store(keys, values, cohort, members(group));
			group.forEach((part) -> part.cache().endAt(part.span().end()));
			this.written.add(group.getFirst().cache());
		});
	}

	MlxArray attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window,
			@Nullable Tensor sinks) {
		MlxArray sinkScores = (sinks != null) ? this.graph.reshape(MlxTensor.arrayOf(sinks), -1) : null;
		List<MlxArray> results = new ArrayList<>();
		// Where each of the queries' rows stands among the results.
		int[] order = new int[queries.rows()];
		int done = 0;
		for (List<Part> group : group(spans, caches, (part) -> (part.span().rows() <= SHORT_SPAN)
				? Objects.requireNonNullElse(part.cache().cohort(), part) : part)) {
			results.add((group.size() > 1) ? attendTogether(queries, group, scale, window, sinkScores)
					: attendAlone(queries, group.getFirst(), scale, window, sinkScores));
			for (Part part : group) {
				for (int row = 0; row < part.span().rows(); row++) {
					order[part.firstRow() + row] = done++;
				}
			}
		}
		return this.cohorts.take(this.graph.joinRows(results), this.cohorts.selection(order, order.length));
	}

	private static Collection<List<Part>> group(List<Span> spans, List<KvCache> caches, Function<Part, Object> keyOf) {
		Map<Object, List<Part>> groups = new LinkedHashMap<>();
		for (int i = 0, row = 0; i < spans.size(); row += spans.get(i++).rows()) {
			Part part = new Part((MlxCache) caches.get(i), row, spans.get(i));
			groups.computeIfAbsent(keyOf.apply(part), (_) -> new ArrayList<>()).add(part);
		}
		return groups.values();
	}

	private static List<Member> members(List<Part> group) {
		return group.stream().map((part) -> new Member(part.cache().slot(), part.firstRow(), part.span())).toList();
	}

	private MlxArray attendTogether(Tensor queries, List<Part> group, float scale, int window,
			@Nullable MlxArray sinks) {
		group.forEach((part) -> part.cache()
			.requireHeld(Math.max(0, part.span().position() - window + 1), part.span().end()));
		return this.cohorts.attend(queries, Objects.requireNonNull(group.getFirst().cache().cohort()), members(group),
				scale, window, sinks);
	}

	private MlxArray attendAlone(Tensor queries, Part part, float scale, int window, @Nullable MlxArray sinks) {
		MlxArray heads = attend(heads(queries, part), part.span(), part.cache(), scale, window, sinks);
		return this.graph.reshape((part.span().rows() == 1) ? heads : this.graph.transpose(heads, 0, 2, 1, 3),
				part.span().rows(), queries.columns());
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
	private MlxArray heads(Tensor x, Part part) {
		Span span = part.span();
		MlxCache cache = part.cache();
		MlxArray rows = this.graph.rows(x, part.firstRow(), span.rows());
		return (span.rows() == 1) ? this.graph.reshape(rows, 1, -1, 1, cache.headSize())
				: this.graph.transpose(this.graph.reshape(rows, 1, span.rows(), -1, cache.headSize()), 0, 2, 1, 3);
	}

	private MlxArray mask(Band band) {
		return this.shared.windowMask(IntStream.range(band.keys() - band.queries(), band.keys()).toArray(), 0,
				band.keys(), band.window(), band.queries(), band.keys());
	}

	/** One sequence's part in the pass. */
	private record Part(MlxCache cache, int firstRow, Span span) {
	}

	/** The mask of a sliding window, whose last query belongs to the last key. */
	private record Band(int queries, int keys, int window) {
	}

}

package dev.formwork.tensor.mlx;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Writes and attends for a whole {@link Cohort} at once, in one pass. Members have
 * different lengths, so a mask hides what each query must not see. They may also have
 * different numbers of rows, or none, so their queries are padded to the longest span.
 * The indices and masks are the same in every layer, and are made once.
 */
final class CohortAttention {

	private final Graph graph;

	private final Graph shared;

	private final Map<List<Integer>, MlxArray> indices = new HashMap<>();

	private final Map<Layout, Writes> writes = new HashMap<>();

	private final Map<Layout, Reads> reads = new HashMap<>();

	/**
	 * @param shared the owner of what outlasts a layer
	 */
	CohortAttention(Graph graph, Graph shared) {
		this.graph = graph;
		this.shared = shared;
	}

	void store(Tensor keys, Tensor values, Cohort cohort, List<Member> members) {
		MlxCache.Extent extent = cohort.extent();
		Writes plan = this.writes.computeIfAbsent(new Layout(members, cohort.size(), extent.first(), 0, keys.rows()),
				this::planWrites);
		cohort.write(List.of(asUpdates(keys, plan, extent), asUpdates(values, plan, extent)), plan.places());
	}

	private MlxArray asUpdates(Tensor x, Writes plan, MlxCache.Extent extent) {
		return this.graph.reshape(take(MlxTensor.arrayOf(x), plan.rows()), -1, 1, extent.heads(), 1, extent.headSize());
	}

	private Writes planWrites(Layout layout) {
		int[] slots = layout.members()
			.stream()
			.flatMapToInt((member) -> member.rows().map((_) -> member.slot()))
			.toArray();
		int[] positions = layout.members()
			.stream()
			.flatMapToInt((member) -> IntStream.range(member.span().position(), member.span().end()))
			.map((position) -> position - layout.first())
			.toArray();
		return new Writes(selection(layout.members().stream().flatMapToInt(Member::rows).toArray(), layout.rows()),
				List.of(this.shared.integers(slots), this.shared.integers(positions)));
	}

	/** Returns the members' rows, in the members' order. */
	MlxArray attend(Tensor queries, Cohort cohort, List<Member> members, float scale, int window,
			@Nullable MlxArray sinks) {
		Reads plan = this.reads.computeIfAbsent(new Layout(members, cohort.size(), 0, window, queries.rows()),
				this::planReads);
		int headSize = cohort.extent().headSize();
		MlxArray padded = take(MlxTensor.arrayOf(queries), plan.padding());
		MlxArray heads = (plan.depth() == 1) ? this.graph.reshape(padded, cohort.size(), -1, 1, headSize) : this.graph
			.transpose(this.graph.reshape(padded, cohort.size(), plan.depth(), -1, headSize), 0, 2, 1, 3);
		List<MlxArray> seen = cohort.view(this.graph, plan.from(), plan.to());
		MlxArray attended = this.graph.maskedAttention(heads, seen.getFirst(), seen.getLast(), scale, plan.mask(),
				sinks);
		attended = (plan.depth() == 1) ? attended : this.graph.transpose(attended, 0, 2, 1, 3);
		return take(this.graph.reshape(attended, -1, queries.columns()), plan.unpadding());
	}

	private Reads planReads(Layout layout) {
		List<Member> members = layout.members();
		int depth = members.stream().mapToInt((member) -> member.span().rows()).max().orElseThrow();
		// A padding row repeats a real one, so that its softmax has something to see.
		int[] rows = new int[layout.size() * depth];
		int[] positions = new int[rows.length];
		Arrays.fill(rows, members.getFirst().firstRow());
		Arrays.fill(positions, members.getFirst().span().position());
		for (Member member : members) {
			for (int row = 0; row < member.span().rows(); row++) {
				rows[member.slot() * depth + row] = member.firstRow() + row;
				positions[member.slot() * depth + row] = member.span().position() + row;
			}
		}
		int[] real = members.stream()
			.flatMapToInt((member) -> member.rows().map((row) -> member.slot() * depth + row - member.firstRow()))
			.toArray();
		int from = Math.max(0, Arrays.stream(positions).min().orElseThrow() - layout.window() + 1);
		int to = Arrays.stream(positions).max().orElseThrow() + 1;
		return new Reads(depth, from, to, selection(rows, layout.rows()), selection(real, rows.length), this.shared
			.windowMask(positions, from, to, layout.window(), positions.length / depth, 1, depth, to - from));
	}

	/** The indices of some rows, or null if they are all of them in order. */
	@Nullable MlxArray selection(int[] rows, int all) {
		return Arrays.equals(rows, IntStream.range(0, all).toArray()) ? null
				: this.indices.computeIfAbsent(Arrays.stream(rows).boxed().toList(), (_) -> this.shared.integers(rows));
	}

	MlxArray take(MlxArray x, @Nullable MlxArray selection) {
		return (selection != null) ? this.graph.takeRows(x, selection) : x;
	}

	/**
	 * One member's part in a pass.
	 *
	 * @param slot its place in the cohort
	 * @param firstRow where its span begins in the pass's tensors
	 */
	record Member(int slot, int firstRow, Span span) {

		IntStream rows() {
			return IntStream.range(this.firstRow, this.firstRow + this.span.rows());
		}

	}

	/**
	 * All that a plan depends on.
	 *
	 * @param rows those of the pass's tensors
	 */
	private record Layout(List<Member> members, int size, int first, int window, int rows) {
	}

	private record Writes(@Nullable MlxArray rows, List<MlxArray> places) {
	}

	/**
	 * @param depth the rows that each member is padded to
	 * @param from the first position that any query sees
	 */
	private record Reads(int depth, int from, int to, @Nullable MlxArray padding, @Nullable MlxArray unpadding,
			MlxArray mask) {
	}

}

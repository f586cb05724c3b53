package dev.formwork.tensor.mlx;

import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * The caches of one layer of sequences that decode together, stacked into keys and values
 * of {@code [members, heads, capacity, headSize]}. One scatter then writes all their new
 * rows, and one call attends for all of them.
 * <p>
 * Only caches of one {@link MlxCache.Extent} are stacked, so the stack has no padding and
 * takes the memory that its members are counted for. Any change of members is a copy of
 * the stack, which costs about as much as two steps' attention. As in {@link MlxCache},
 * the cohort holds the only handles to its arrays.
 */
final class Cohort {

	/** A scatter indexes the member and the position. */
	private static final int[] INDEXED_AXES = { 0, 2 };

	private final Graph graph;

	private final List<MlxCache> members;

	private final MlxCache.Extent extent;

	private List<MlxArray> arrays = List.of();

	private Cohort(Graph graph, List<MlxCache> members) {
		this.graph = graph;
		this.members = members;
		this.extent = members.getFirst().extent();
	}

	/**
	 * The cohort that these caches are in already, unless they are only half of it, or
	 * else a new one.
	 * @param graph is given to a new cohort
	 */
	static Cohort of(List<MlxCache> caches, Graph graph) {
		Cohort present = caches.getFirst().cohort();
		if (present != null && 2 * caches.size() > present.members.size()
				&& caches.stream().allMatch((cache) -> present.equals(cache.cohort()))) {
			return present;
		}
		Cohort cohort = new Cohort(graph, List.copyOf(caches));
		try {
			cohort.arrays = List.of(cohort.stack(0), cohort.stack(1));
		}
		finally {
			graph.keepOnly(cohort.arrays);
		}
		List<Cohort> earlier = caches.stream().map(MlxCache::cohort).filter(Objects::nonNull).distinct().toList();
		for (int slot = 0; slot < caches.size(); slot++) {
			caches.get(slot).join(cohort, slot);
		}
		earlier.forEach(Cohort::dissolve);
		return cohort;
	}

	private MlxArray stack(int index) {
		return this.graph.concatenate(this.members.stream().map((cache) -> cache.padded(this.graph, index)).toList(),
				0);
	}

	/**
	 * Gives each member that has not moved on arrays of its own again. If that fails, the
	 * rest stay here.
	 */
	void dissolve() {
		this.members.stream().filter((cache) -> equals(cache.cohort())).forEach(MlxCache::moveOut);
		this.graph.close();
	}

	int size() {
		return this.members.size();
	}

	MlxCache.Extent extent() {
		return this.extent;
	}

	/** The keys and the values. */
	List<MlxArray> arrays() {
		return this.arrays;
	}

	/**
	 * @param rows keys and values, each of {@code [rows, 1, heads, 1, headSize]}
	 * @param places each row's member, and then its index along the capacity
	 */
	void write(List<MlxArray> rows, Collection<MlxArray> places) {
		try {
			this.arrays = List.of(this.graph.scatter(this.arrays.get(0), places, rows.get(0), INDEXED_AXES),
					this.graph.scatter(this.arrays.get(1), places, rows.get(1), INDEXED_AXES));
		}
		finally {
			this.graph.keepOnly(this.arrays);
		}
	}

	/** Views of all members' keys and values at some positions. */
	List<MlxArray> view(Graph owner, int from, int to) {
		int first = this.extent.first();
		return this.arrays.stream()
			.map((array) -> owner.slice(array, new int[] { 0, 0, from - first, 0 },
					new int[] { size(), this.extent.heads(), to - first, this.extent.headSize() }))
			.toList();
	}

}

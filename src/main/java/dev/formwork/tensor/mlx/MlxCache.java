package dev.formwork.tensor.mlx;

import java.util.List;
import java.util.Objects;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Span;

/**
 * Keys and values, each an array of {@code [1, heads, capacity, headSize]}.
 * <p>
 * MLX has no assignment: an update makes a new array, and takes over the old one's memory
 * if nothing else refers to that when it runs. So the cache holds the only handles to its
 * arrays, and frees them as soon as an update is recorded. With one handle too many,
 * every step would copy the whole cache.
 */
final class MlxCache implements KvCache {

	/** The capacity grows by this many positions at a time. */
	private static final int STEP = 256;

	private final MlxBackend backend;

	private final int heads;

	private final int headSize;

	/** The owner of the keys and the values. */
	private final Graph graph;

	/** The keys and the values, or nothing while the capacity is zero. */
	private List<MlxArray> arrays = List.of();

	private int capacity;

	private int length;

	private boolean closed;

	MlxCache(MlxBackend backend, Graph graph, int heads, int headSize) {
		this.backend = backend;
		this.graph = graph;
		this.heads = heads;
		this.headSize = headSize;
	}

	static long capacityFor(int positions) {
		return Math.ceilDiv((long) positions, STEP) * STEP;
	}

	int headSize() {
		return this.headSize;
	}

	List<MlxArray> arrays() {
		return this.arrays;
	}

	/** Takes arrays of {@code [1, heads, span.rows(), headSize]}. */
	void write(MlxArray keys, MlxArray values, Span span) {
		requireHeld(span.position());
		try {
			int newCapacity = Math.max(this.capacity, Math.toIntExact(capacityFor(span.end())));
			this.arrays = List.of(update(0, newCapacity, keys, span), update(1, newCapacity, values, span));
			this.capacity = newCapacity;
			this.length = span.end();
		}
		finally {
			this.graph.keepOnly(this.arrays);
		}
	}

	private MlxArray update(int index, int newCapacity, MlxArray rows, Span span) {
		MlxArray target;
		if (newCapacity == this.capacity) {
			target = this.arrays.get(index);
		}
		else {
			MlxArray room = this.graph.zeros(this.backend.type(), stop(newCapacity - this.capacity));
			target = this.arrays.isEmpty() ? room : this.graph.concatenate(List.of(this.arrays.get(index), room), 2);
		}
		return this.graph.updateSlice(target, rows, start(span.position()), stop(span.end()));
	}

	/** Views of the keys and the values at some positions, which the given graph owns. */
	List<MlxArray> view(Graph owner, int from, int to) {
		requireHeld(to);
		return this.arrays.stream().map((array) -> owner.slice(array, start(from), stop(to))).toList();
	}

	/**
	 * A copy of the same capacity shares this cache's memory until either is written. A
	 * smaller one is made at once, so that it does not keep the larger memory alive.
	 */
	@Override
	public KvCache copyPrefix(int length) {
		requireHeld(length);
		MlxCache copy = this.backend.newCache(this.heads, this.headSize);
		if (length == 0) {
			return copy;
		}
		try {
			copy.length = length;
			copy.capacity = (int) capacityFor(length);
			copy.arrays = this.arrays.stream()
				.map((array) -> copy.graph.contiguous(copy.graph.slice(array, start(0), stop(copy.capacity))))
				.toList();
			copy.graph.keepOnly(copy.arrays);
			copy.graph.startEvaluating(copy.arrays);
			return copy;
		}
		catch (RuntimeException ex) {
			copy.close();
			throw ex;
		}
	}

	private void requireHeld(int positions) {
		if (this.closed) {
			throw new IllegalStateException("The cache is closed");
		}
		Objects.checkFromToIndex(0, positions, this.length);
	}

	private static int[] start(int position) {
		return new int[] { 0, 0, position, 0 };
	}

	private int[] stop(int position) {
		return new int[] { 1, this.heads, position, this.headSize };
	}

	@Override
	public void close() {
		this.closed = true;
		this.arrays = List.of();
		this.graph.close();
		this.backend.forget(this);
	}

}

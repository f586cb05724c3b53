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
 * <p>
 * Forgetting copies what is left into smaller arrays, which then begin at a later
 * position.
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

	/** The position of the arrays' first row. */
	private int first;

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
		requireHeld(span.position(), span.position());
		try {
			int newCapacity = Math.max(this.capacity, Math.toIntExact(capacityFor(span.end() - this.first)));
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
		return this.graph.updateSlice(target, rows, start(span.position() - this.first), stop(span.end() - this.first));
	}

	/** Views of the keys and the values at some positions, which the given graph owns. */
	List<MlxArray> view(Graph owner, int from, int to) {
		requireHeld(from, to);
		return this.arrays.stream()
			.map((array) -> owner.slice(array, start(from - this.first), stop(to - this.first)))
			.toList();
	}

	/**
	 * A copy of the same capacity shares this cache's memory until either is written. A
	 * smaller one is made at once, so that it does not keep the larger memory alive.
	 */
	@Override
	public KvCache copyPrefix(int length) {
		requireHeld((length > 0) ? length : this.first, length);
		MlxCache copy = this.backend.newCache(this.heads, this.headSize);
		if (length == 0) {
			return copy;
		}
		try {
			copy.adopt(this, this.first, length);
			return copy;
		}
		catch (RuntimeException ex) {
			copy.close();
			throw ex;
		}
	}

	@Override
	public void forgetBefore(int position) {
		int newFirst = Math.min(position, this.length) / STEP * STEP;
		if (newFirst > this.first) {
			adopt(this, newFirst, this.length);
		}
	}

	/**
	 * Replaces this cache's content with some positions of a cache, which may be itself.
	 */
	private void adopt(MlxCache source, int from, int to) {
		int row = from - source.first;
		int newCapacity = (int) capacityFor(to - from);
		try {
			this.arrays = (newCapacity == 0) ? List.of() : source.arrays.stream()
				.map((array) -> this.graph.contiguous(this.graph.slice(array, start(row), stop(row + newCapacity))))
				.toList();
			this.first = from;
			this.capacity = newCapacity;
			this.length = to;
		}
		finally {
			this.graph.keepOnly(this.arrays);
		}
		this.graph.startEvaluating(this.arrays);
	}

	private void requireHeld(int from, int to) {
		if (this.closed) {
			throw new IllegalStateException("The cache is closed");
		}
		Objects.checkIndex(from - this.first, this.length - this.first + 1);
		Objects.checkIndex(to, this.length + 1);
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

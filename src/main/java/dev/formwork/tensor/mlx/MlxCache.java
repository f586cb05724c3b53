package dev.formwork.tensor.mlx;

import java.util.List;
import java.util.Objects;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Span;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
 * <p>
 * While the cache is in a {@link Cohort}, it has no arrays of its own, and its rows are
 * one slot of the cohort's.
 */
final class MlxCache implements KvCache {

	private static final Logger logger = LoggerFactory.getLogger(Mlx.class);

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

	private @Nullable Cohort cohort;

	/** Its index along the arrays' first axis. */
	private int slot;

	/** The rows of the latest write, or 0 if there has been none. */
	private int rowsWritten;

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
		return (this.cohort != null) ? this.cohort.arrays() : this.arrays;
	}

	Extent extent() {
		return new Extent(this.heads, this.headSize, this.first, this.capacity);
	}

	@Nullable Cohort cohort() {
		return this.cohort;
	}

	int slot() {
		return this.slot;
	}

	/**
	 * Whether to write a span in a cohort. A cache joins one only from its second short
	 * span on, since many are made for one pass, to score a label.
	 */
	boolean suitsCohort(Span span, int shortRows) {
		return span.end() - this.first <= this.capacity && (this.cohort != null
				|| (span.rows() <= shortRows && this.rowsWritten > 0 && this.rowsWritten <= shortRows));
	}

	/**
	 * The keys or the values for a cohort, with zeros after the end. A copy has its
	 * source's later rows there, and a mask does not hide one that is not a number.
	 */
	MlxArray padded(Graph owner, int index) {
		int rows = (this.cohort != null) ? this.capacity : this.length - this.first;
		MlxArray held = owner.slice(arrays().get(index), start(0), stop(rows));
		return (rows == this.capacity) ? held
				: owner.concatenate(List.of(held, owner.zeros(this.backend.type(), stop(this.capacity - rows))), 2);
	}

	void join(Cohort joined, int place) {
		this.cohort = joined;
		this.slot = place;
		this.arrays = List.of();
		this.graph.close();
	}

	/** Copies its rows out of a cohort that is being dissolved. */
	void moveOut() {
		adopt(this, this.first, this.length, this.capacity);
	}

	private void leaveCohort() {
		if (this.cohort != null) {
			this.cohort.dissolve();
		}
	}

	/** Accounts for a span that is about to be written, here or by the cohort. */
	void prepareToWrite(Span span) {
		requireHeld(span.position(), span.position());
		this.rowsWritten = span.rows();
	}

	void endAt(int position) {
		this.length = position;
	}

	/** Takes arrays of {@code [1, heads, span.rows(), headSize]}. */
	void write(MlxArray keys, MlxArray values, Span span) {
		prepareToWrite(span);
		leaveCohort();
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
		return arrays().stream()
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
			copy.adopt(this, this.first, length, (int) capacityFor(length - this.first));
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
			leaveCohort();
			adopt(this, newFirst, this.length, (int) capacityFor(this.length - newFirst));
		}
	}

	/**
	 * Replaces this cache's content with some positions of a cache, which may be itself.
	 */
	private void adopt(MlxCache source, int from, int to, int newCapacity) {
		int row = from - source.first;
		try {
			this.arrays = (newCapacity == 0) ? List.of()
					: source.arrays()
						.stream()
						.map((array) -> this.graph
							.contiguous(this.graph.slice(array, source.start(row), source.stop(row + newCapacity))))
						.toList();
			this.cohort = null;
			this.slot = 0;
			this.first = from;
			this.capacity = newCapacity;
			this.length = to;
		}
		finally {
			this.graph.keepOnly(this.arrays);
		}
		this.graph.startEvaluating(this.arrays);
	}

	void requireHeld(int from, int to) {
		if (this.closed) {
			throw new IllegalStateException("The cache is closed");
		}
		Objects.checkIndex(from - this.first, this.length - this.first + 1);
		Objects.checkIndex(to, this.length + 1);
	}

	private int[] start(int position) {
		return new int[] { this.slot, 0, position, 0 };
	}

	private int[] stop(int position) {
		return new int[] { this.slot + 1, this.heads, position, this.headSize };
	}

	@Override
	public void close() {
		this.closed = true;
		this.arrays = List.of();
		this.graph.close();
		this.backend.forget(this);
		Cohort left = this.cohort;
		this.cohort = null;
		try {
			if (left != null) {
				left.dissolve();
			}
		}
		catch (MlxException ex) {
			// Caches are closed after MLX has failed, and that must not fail in turn.
			logger.warn("A closed cache's memory stays in use until its cohort changes: {}", ex.getMessage());
		}
	}

	/** What the caches of a cohort have in common. */
	record Extent(int heads, int headSize, int first, int capacity) {
	}

}

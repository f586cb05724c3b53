package dev.formwork.tensor.jvm;

import java.nio.ByteOrder;
import java.util.Arrays;

import dev.formwork.tensor.jvm.Kernel.Operands;
import jdk.incubator.vector.FloatVector;
import org.jspecify.annotations.Nullable;

import static dev.formwork.tensor.jvm.PagedCache.BLOCK_POSITIONS;
import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.LANES;
import static dev.formwork.tensor.jvm.Simd.PANEL_ROWS;
import static dev.formwork.tensor.jvm.Simd.VECTOR_BYTES;

/**
 * Computes attention on one thread, with its own scratch space.
 * <p>
 * It runs two matrix products on the same kernels as the weights: queries times keys, and
 * after the softmax, scores times values. All queries that share a KV head go through
 * them together, so that the head is read from memory once. For example, with three query
 * heads for each KV head, a decode step is a product with three rows.
 */
final class Attention {

	static final int MAX_QUERIES = 6 * Kernels.MAX_TOKENS;

	private static final Kernels KERNELS = Kernels.of(Encoding.INT16);

	private static final int BAND_ROWS = KERNELS.panelsAtOnce() * PANEL_ROWS;

	private final float[] tile = Kernels.newTile();

	private final float[] normalisers = new float[MAX_QUERIES];

	private float[] queries = {};

	private float[] scores = {};

	private float[] mixed = {};

	/**
	 * @param sinks the score of each query head's sink, if the layer has sinks
	 */
	void run(Task task, JvmTensor input, float scale, int window, @Nullable JvmTensor sinks, JvmTensor out) {
		int headSize = task.cache().headSize();
		int valueRows = PagedCache.valueRows(headSize);
		int firstBlock = firstSeen(task.position(0), window) / BLOCK_POSITIONS;
		int positions = task.position(task.count() - 1) + 1 - firstBlock * BLOCK_POSITIONS;
		// The extra padding keeps the rows from mapping to the same set of the CPU cache.
		int stride = Simd.roundUp(positions, BLOCK_POSITIONS) + PANEL_ROWS;
		this.queries = zeroed(this.queries, task.count() * headSize);
		this.scores = zeroed(this.scores, task.count() * stride);
		this.mixed = zeroed(this.mixed, task.count() * valueRows);

		for (int query = 0; query < task.count(); query++) {
			FloatLoops.scale(input.data(), task.start(query, input), scale, this.queries, query * headSize, headSize);
		}
		score(task, firstBlock, positions, stride);
		for (int query = 0; query < task.count(); query++) {
			float sink = (sinks != null) ? sinks.data()[task.queryHead(query)] : Float.NEGATIVE_INFINITY;
			softmax(task, query, window, sink, firstBlock, stride);
		}
		mix(task, firstBlock, positions, stride);
		for (int query = 0; query < task.count(); query++) {
			FloatLoops.scale(this.mixed, query * valueRows, this.normalisers[query], out.data(), task.start(query, out),
					headSize);
		}
	}

	private void score(Task task, int firstBlock, int positions, int stride) {
		int headSize = task.cache().headSize();
		Operands operands = new Operands(this.queries, headSize, this.scores, stride, (long) headSize * VECTOR_BYTES);
		for (int at = 0; at < positions; at += BAND_ROWS) {
			KERNELS.multiply(operands, task.cache().keys(firstBlock + at / BLOCK_POSITIONS, task.head()),
					at % BLOCK_POSITIONS / PANEL_ROWS, headSize, task.count(), 0, at, this.tile);
		}
	}

	/**
	 * Applies the softmax to one query's scores, with zero for the positions that it does
	 * not see. The scales of the cached keys are applied before it, and those of the
	 * values after it.
	 */
	private void softmax(Task task, int query, int window, float sink, int firstBlock, int stride) {
		int row = query * stride;
		int from = row + firstSeen(task.position(query), window) - firstBlock * BLOCK_POSITIONS;
		int to = row + task.position(query) + 1 - firstBlock * BLOCK_POSITIONS;
		int blocks = Math.ceilDiv(to - row, BLOCK_POSITIONS);
		int count = Simd.roundUp(to - row, LANES);
		for (int block = 0; block < blocks; block++) {
			applyScales(row + block * BLOCK_POSITIONS, task.cache().keyScales(firstBlock + block, task.head()));
		}
		fillOutside(row, from, to, row + count, Float.NEGATIVE_INFINITY);
		float max = Math.max(sink, FloatLoops.max(this.scores, row, count));
		FloatLoops.exponentiate(this.scores, row, count, max);
		fillOutside(row, from, to, row + count, 0);
		this.normalisers[query] = 1 / (FloatLoops.sum(this.scores, row, count) + (float) Math.exp(sink - max));
		for (int block = 0; block < blocks; block++) {
			applyScales(row + block * BLOCK_POSITIONS, task.cache().valueScales(firstBlock + block, task.head()));
		}
		// Again, since the scales of positions that were never written may be anything.
		fillOutside(row, from, to, row + stride, 0);
	}

	private void mix(Task task, int firstBlock, int positions, int stride) {
		int valueRows = PagedCache.valueRows(task.cache().headSize());
		Operands operands = new Operands(this.scores, stride, this.mixed, valueRows,
				(long) BLOCK_POSITIONS * VECTOR_BYTES);
		for (int at = 0; at < positions; at += BLOCK_POSITIONS) {
			long values = task.cache().values(firstBlock + at / BLOCK_POSITIONS, task.head());
			for (int row = 0; row < valueRows; row += BAND_ROWS) {
				KERNELS.multiply(operands, values, row / PANEL_ROWS, Math.min(BLOCK_POSITIONS, positions - at),
						task.count(), at, row, this.tile);
			}
		}
	}

	private void applyScales(int at, long scales) {
		for (int i = 0; i < BLOCK_POSITIONS; i += LANES) {
			FloatVector
				.fromMemorySegment(FLOATS, NativeMemory.ALL, scales + (long) i * Float.BYTES, ByteOrder.LITTLE_ENDIAN)
				.mul(FloatVector.fromArray(FLOATS, this.scores, at + i))
				.intoArray(this.scores, at + i);
		}
	}

	private void fillOutside(int start, int from, int to, int end, float value) {
		Arrays.fill(this.scores, start, from, value);
		Arrays.fill(this.scores, to, end, value);
	}

	private static int firstSeen(int position, int window) {
		return Math.max(0, position + 1 - window);
	}

	private static float[] zeroed(float[] array, int length) {
		if (array.length < length) {
			return new float[2 * length];
		}
		Arrays.fill(array, 0, length, 0);
		return array;
	}

	/**
	 * Some of the queries that one span has for one head of its cache. A span's queries
	 * are numbered row by row, and within a row by query head.
	 *
	 * @param sharing how many query heads share the cache's head
	 * @param firstRow the span's first row in the tensor of queries
	 * @param firstPosition that row's position
	 * @param first the number of the first of these queries
	 */
	record Task(PagedCache cache, int head, int sharing, int firstRow, int firstPosition, int first, int count) {

		int position(int query) {
			return this.firstPosition + (this.first + query) / this.sharing;
		}

		int queryHead(int query) {
			return this.head * this.sharing + (this.first + query) % this.sharing;
		}

		int start(int query, JvmTensor tensor) {
			return tensor.start(this.firstRow + (this.first + query) / this.sharing)
					+ queryHead(query) * this.cache.headSize();
		}

	}

}

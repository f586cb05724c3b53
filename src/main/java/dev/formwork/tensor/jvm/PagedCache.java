package dev.formwork.tensor.jvm;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

import dev.formwork.tensor.KvCache;

import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static dev.formwork.tensor.jvm.Simd.PANEL_ROWS;
import static dev.formwork.tensor.jvm.Simd.VECTOR_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

/**
 * A paged KV cache with copy-on-write blocks of 64 positions.
 * <p>
 * For example, a copy of the first 100 positions shares two blocks with the original.
 * When it appends a token, it copies the second block, which is partly filled, and goes
 * on sharing the first.
 * <p>
 * In a block, each head has two small matrices in the layout of {@link PanelMatrix}, so
 * that attention runs on the same kernels: the keys with a row for each position, and the
 * values with a column for each. Numbers are 16-bit integers with a scale for each key
 * and each value. They take the space of half floats, but are more precise and cannot
 * overflow.
 */
final class PagedCache implements KvCache {

	static final int BLOCK_POSITIONS = 64;

	private static final int SCALES_BYTES = BLOCK_POSITIONS * Float.BYTES;

	/** The kernels read a 16-bit integer as the high half of a 32-bit one. */
	private static final float HIGH_HALF = 0x1p-16f;

	private final NativeMemory memory;

	private final int heads;

	private final int headSize;

	private final long headBytes;

	private final List<Block> blocks = new ArrayList<>();

	/** How many blocks have been forgotten before the first of {@link #blocks}. */
	private int forgotten;

	private int length;

	PagedCache(NativeMemory memory, int heads, int headSize) {
		this.memory = memory;
		this.heads = heads;
		this.headSize = headSize;
		this.headBytes = headBytes(headSize);
	}

	static long bytes(int heads, int headSize, int positions) {
		return heads * headBytes(headSize) * Math.ceilDiv(positions, BLOCK_POSITIONS);
	}

	/**
	 * The rows of a block's matrix of values, which the kernels take two panels at once.
	 */
	static int valueRows(int headSize) {
		return Simd.roundUp(headSize, 2 * PANEL_ROWS);
	}

	private static long headBytes(int headSize) {
		return 2L * SCALES_BYTES + (long) BLOCK_POSITIONS * (headSize + valueRows(headSize)) * Short.BYTES;
	}

	int heads() {
		return this.heads;
	}

	int headSize() {
		return this.headSize;
	}

	long keys(int block, int head) {
		return this.blocks.get(block - this.forgotten).address + head * this.headBytes;
	}

	long keyScales(int block, int head) {
		return keys(block, head) + (long) BLOCK_POSITIONS * this.headSize * Short.BYTES;
	}

	long valueScales(int block, int head) {
		return keyScales(block, head) + SCALES_BYTES;
	}

	long values(int block, int head) {
		return valueScales(block, head) + SCALES_BYTES;
	}

	/** Makes these positions the cache's last, in blocks that no copy shares. */
	void prepareToWrite(int from, int to) {
		requireHolds(from, from);
		truncate(from);
		if (from % BLOCK_POSITIONS != 0 && this.blocks.getLast().owners > 1) {
			Block copy = new Block(this.memory.allocate(blockBytes()));
			MemorySegment.copy(ALL, this.blocks.getLast().address, ALL, copy.address, blockBytes());
			release(this.blocks.set(this.blocks.size() - 1, copy));
		}
		while ((this.forgotten + this.blocks.size()) * BLOCK_POSITIONS < to) {
			this.blocks.add(new Block(this.memory.allocate(blockBytes())));
		}
		this.length = to;
	}

	/** Writes one prepared position. Threads may write different positions at once. */
	void write(int position, float[] keys, float[] values, int at) {
		int block = position / BLOCK_POSITIONS;
		int slot = position % BLOCK_POSITIONS;
		for (int head = 0; head < this.heads; head++) {
			int from = at + head * this.headSize;
			float toInteger = writeScale(keys, from, keyScales(block, head), slot);
			long key = keys(block, head) + offset(slot, 0, this.headSize);
			for (int i = 0; i < this.headSize; i++) {
				ALL.set(JAVA_SHORT_UNALIGNED, key + (long) i * VECTOR_BYTES, round(keys[from + i] * toInteger));
			}
			toInteger = writeScale(values, from, valueScales(block, head), slot);
			long value = values(block, head);
			for (int i = 0; i < this.headSize; i++) {
				ALL.set(JAVA_SHORT_UNALIGNED, value + offset(i, slot, BLOCK_POSITIONS),
						round(values[from + i] * toInteger));
			}
		}
	}

	/**
	 * Stores the scale of one head's numbers, and returns the factor that quantizes them.
	 */
	private float writeScale(float[] numbers, int from, long scales, int slot) {
		// The bits of floats without their signs are ordered as the magnitudes are.
		int largestBits = 0;
		for (int i = from; i < from + this.headSize; i++) {
			largestBits = Math.max(largestBits, Float.floatToRawIntBits(numbers[i]) & Integer.MAX_VALUE);
		}
		float step = Float.intBitsToFloat(largestBits) / Short.MAX_VALUE;
		ALL.set(JAVA_FLOAT_UNALIGNED, scales + (long) slot * Float.BYTES, step * HIGH_HALF);
		return (step >= Float.MIN_NORMAL) ? 1 / step : 0;
	}

	/** Adding the constant leaves the nearest integer in a float's low bits. */
	private static short round(float value) {
		return (short) Float.floatToRawIntBits(value + 0x1.8p23f);
	}

	private static int offset(int row, int column, int columns) {
		return (row / PANEL_ROWS * columns + column) * VECTOR_BYTES + Encoding.INT16.offsetOfReal(row % PANEL_ROWS);
	}

	@Override
	public KvCache copyPrefix(int length) {
		PagedCache copy = new PagedCache(this.memory, this.heads, this.headSize);
		if (length == 0) {
			return copy;
		}
		requireHolds(length, length);
		copy.blocks.addAll(this.blocks.subList(0, Math.ceilDiv(length, BLOCK_POSITIONS) - this.forgotten));
		copy.blocks.forEach((block) -> block.owners++);
		copy.forgotten = this.forgotten;
		copy.length = length;
		return copy;
	}

	@Override
	public void forgetBefore(int position) {
		while (this.forgotten < Math.min(position, this.length) / BLOCK_POSITIONS) {
			release(this.blocks.removeFirst());
			this.forgotten++;
		}
	}

	void requireHolds(int from, int to) {
		int first = this.forgotten * BLOCK_POSITIONS;
		if (from < first || to > this.length) {
			throw new IllegalArgumentException(
					"The cache holds positions %d to %d, not %d to %d".formatted(first, this.length, from, to));
		}
	}

	private void truncate(int positions) {
		while (this.forgotten + this.blocks.size() > Math.ceilDiv(positions, BLOCK_POSITIONS)) {
			release(this.blocks.removeLast());
		}
		this.length = positions;
	}

	private void release(Block block) {
		if (--block.owners == 0) {
			this.memory.recycle(block.address, blockBytes());
		}
	}

	private long blockBytes() {
		return this.heads * this.headBytes;
	}

	@Override
	public void close() {
		this.forgotten = 0;
		truncate(0);
	}

	private static final class Block {

		private final long address;

		private int owners = 1;

		Block(long address) {
			this.address = address;
		}

	}

}

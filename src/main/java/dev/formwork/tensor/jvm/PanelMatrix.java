package dev.formwork.tensor.jvm;

import java.lang.foreign.MemorySegment;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Weights;
import org.jspecify.annotations.Nullable;

import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static dev.formwork.tensor.jvm.Simd.LANES;
import static dev.formwork.tensor.jvm.Simd.PANEL_ROWS;
import static dev.formwork.tensor.jvm.Simd.VECTOR_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

/**
 * Weights laid out so that a vector's lanes are rows. A product then reads memory front
 * to back, never sums across lanes, and applies a group's scales to a whole vector at
 * once.
 * <p>
 * A <em>panel</em> is two vectors' worth of rows, stored column after column as a
 * <em>stream</em>. A 32-bit lane holds a row of the panel's first half in its low 16
 * bits, and a row of the second half in its high ones. For example, with 8 lanes and bf16
 * weights, a panel is rows 0 to 15, and its first vector holds column 0: rows 0 and 8 in
 * lane 0, rows 1 and 9 in lane 1, and so on.
 * <p>
 * Codes of 8 or 4 bits leave room in a lane for two or four panels, which share a stream.
 * Scales and biases follow the streams, by stream, group and panel, which is the order
 * that they are read in. The values are exactly the checkpoint's.
 */
final class PanelMatrix implements Matrix {

	private final int rows;

	private final int columns;

	private final FloatType type;

	private final Encoding encoding;

	private final Kernels kernels;

	private final @Nullable IntegerKernels integerKernels;

	/** The width of the checkpoint's affine codes, or 0. */
	private final int affineBits;

	private final int groupSize;

	private final long address;

	private final long scales;

	/**
	 * @param integerProducts whether narrow affine codes are multiplied as integers
	 */
	PanelMatrix(Weights weights, boolean integerProducts, NativeMemory memory, Workers workers) {
		this.rows = weights.rows();
		this.columns = weights.columns();
		this.type = weights.type();
		this.groupSize = switch (weights) {
			case Weights.Dense _ -> 0;
			case Weights.Affine affine -> affine.groupSize();
			case Weights.Mxfp4 _ -> Weights.Mxfp4.GROUP_SIZE;
		};
		this.encoding = Encoding.of(weights);
		this.kernels = Kernels.of(this.encoding);
		this.affineBits = (weights instanceof Weights.Affine affine) ? affine.bits() : 0;
		this.integerKernels = (integerProducts && this.affineBits > 0 && this.affineBits <= IntegerInput.MAX_CODE_BITS)
				? IntegerKernels.of(this.encoding) : null;
		int panels = Simd.padded(this.rows) / PANEL_ROWS;
		int streams = panels / this.encoding.panelsPerStream();
		long weightBytes = streams * streamBytes();
		this.address = memory.allocate(weightBytes + streams * scaleBytesPerStream());
		this.scales = this.address + weightBytes;
		workers.forEach(streams, weightBytes, (stream, _) -> pack(weights, stream));
	}

	@Override
	public int rows() {
		return this.rows;
	}

	@Override
	public int columns() {
		return this.columns;
	}

	Encoding encoding() {
		return this.encoding;
	}

	Kernels kernels() {
		return this.kernels;
	}

	/** Null unless the matrix is multiplied in integers. */
	@Nullable IntegerKernels integerKernels() {
		return this.integerKernels;
	}

	int affineBits() {
		return this.affineBits;
	}

	long address() {
		return this.address;
	}

	long streamBytes() {
		return (long) this.columns * this.encoding.columnBytes();
	}

	long scales() {
		return this.scales;
	}

	int groupSize() {
		return this.groupSize;
	}

	void readRow(int row, float[] out, int at) {
		long stream = streamOf(row);
		if (!this.encoding.isQuantized()) {
			long first = stream + this.encoding.offsetOfReal(row % PANEL_ROWS);
			for (int column = 0; column < this.columns; column++) {
				out[at + column] = real(first + (long) column * this.encoding.columnBytes());
			}
			return;
		}
		int shift = codeShift(row);
		int mask = (1 << this.encoding.codeBits()) - 1;
		for (int first = 0; first < this.columns; first += this.groupSize) {
			float scale = real(scaleOf(row, first / this.groupSize));
			boolean affine = this.encoding.isAffine();
			float bias = affine ? real(scaleOf(row, first / this.groupSize) + this.encoding.realsBytes()) : 0;
			for (int column = first; column < first + this.groupSize; column++) {
				int code = (ALL.get(JAVA_INT_UNALIGNED, wordOf(stream, row, column)) >>> shift) & mask;
				out[at + column] = scale * (affine ? code : Weights.Mxfp4.decode(code)) + bias;
			}
		}
	}

	private void pack(Weights weights, int stream) {
		int panels = this.encoding.panelsPerStream();
		int firstRow = stream * panels * PANEL_ROWS;
		int endRow = Math.min(this.rows, firstRow + panels * PANEL_ROWS);
		ALL.asSlice(streamOf(firstRow), streamBytes()).fill((byte) 0);
		ALL.asSlice(scaleOf(firstRow, 0), scaleBytesPerStream()).fill((byte) 0);
		switch (weights) {
			case Weights.Dense dense -> {
				for (int row = firstRow; row < endRow; row++) {
					copyReals(dense.data(), row, this.columns,
							streamOf(row) + this.encoding.offsetOfReal(row % PANEL_ROWS), this.encoding.columnBytes());
				}
			}
			case Weights.Affine affine -> {
				packCodes(affine.codes(), affine.bits(), firstRow, endRow);
				int groups = this.columns / this.groupSize;
				for (int row = firstRow; row < endRow; row++) {
					copyReals(affine.scales(), row, groups, scaleOf(row, 0), scaleBytesPerGroup());
					copyReals(affine.biases(), row, groups, scaleOf(row, 0) + this.encoding.realsBytes(),
							scaleBytesPerGroup());
				}
			}
			case Weights.Mxfp4 mxfp4 -> {
				packCodes(mxfp4.codes(), Weights.Mxfp4.BITS, firstRow, endRow);
				for (int row = firstRow; row < endRow; row++) {
					for (int group = 0; group < this.columns / this.groupSize; group++) {
						this.type.set(ALL, scaleOf(row, group) / this.type.bytes(), mxfp4.scale(row, group));
					}
				}
			}
		}
	}

	/** Packs the rows of one stream, a lane at a time. */
	private void packCodes(MemorySegment codes, int bits, int firstRow, int endRow) {
		for (int lane = 0; lane < LANES; lane++) {
			int[] words = new int[this.columns];
			for (int row = firstRow + lane; row < endRow; row += LANES) {
				mergeCodes(codes, bits, row, codeShift(row), words);
			}
			long first = wordOf(streamOf(firstRow), lane, 0);
			for (int column = 0; column < words.length; column++) {
				ALL.set(JAVA_INT_UNALIGNED, first + (long) column * VECTOR_BYTES, words[column]);
			}
		}
	}

	/** Shifts each of a row's codes into its column's word. */
	private static void mergeCodes(MemorySegment codes, int bits, int row, int shift, int[] words) {
		long rowBytes = (long) words.length * bits / Byte.SIZE;
		int[] packed = codes.asSlice(row * rowBytes, rowBytes).toArray(JAVA_INT_UNALIGNED);
		long unread = 0;
		int unreadBits = 0;
		int column = 0;
		for (int word : packed) {
			unread |= Integer.toUnsignedLong(word) << unreadBits;
			for (unreadBits += Integer.SIZE; unreadBits >= bits; unreadBits -= bits) {
				words[column++] |= ((int) unread & ((1 << bits) - 1)) << shift;
				unread >>>= bits;
			}
		}
	}

	/** Scatters one row of a source that has {@code count} numbers in each. */
	private void copyReals(MemorySegment source, int row, int count, long target, long step) {
		long first = (long) row * count;
		if (this.type == FloatType.F32) {
			for (int i = 0; i < count; i++) {
				ALL.set(JAVA_INT_UNALIGNED, target + i * step, source.getAtIndex(JAVA_INT_UNALIGNED, first + i));
			}
			return;
		}
		for (int i = 0; i < count; i++) {
			ALL.set(JAVA_SHORT_UNALIGNED, target + i * step, source.getAtIndex(JAVA_SHORT_UNALIGNED, first + i));
		}
	}

	private float real(long address) {
		return this.type.get(ALL, address / this.type.bytes());
	}

	private long streamOf(int row) {
		return this.address + row / PANEL_ROWS / this.encoding.panelsPerStream() * streamBytes();
	}

	private static long wordOf(long stream, int row, int column) {
		return stream + (long) column * VECTOR_BYTES + (long) (row % LANES) * Integer.BYTES;
	}

	private int codeShift(int row) {
		int panelInStream = row / PANEL_ROWS % this.encoding.panelsPerStream();
		return row % PANEL_ROWS / LANES * Short.SIZE + panelInStream * this.encoding.codeBits();
	}

	private long scaleOf(int row, int group) {
		int panel = row / PANEL_ROWS;
		int panels = this.encoding.panelsPerStream();
		return this.scales + panel / panels * scaleBytesPerStream() + group * scaleBytesPerGroup()
				+ (long) (panel % panels) * this.encoding.groupBytes() + this.encoding.offsetOfReal(row % PANEL_ROWS);
	}

	/** The scales and biases of one group, for all the panels of a stream. */
	long scaleBytesPerGroup() {
		return (long) this.encoding.panelsPerStream() * this.encoding.groupBytes();
	}

	long scaleBytesPerStream() {
		return this.encoding.isQuantized() ? this.columns / this.groupSize * scaleBytesPerGroup() : 0;
	}

}

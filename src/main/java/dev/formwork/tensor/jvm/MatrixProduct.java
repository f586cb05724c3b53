package dev.formwork.tensor.jvm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.tensor.jvm.Kernel.Operands;

/**
 * Divides a matrix product among the workers. The unit of work is a <em>band</em>: as
 * many rows of the matrix as the kernels take at once. A band is read from memory once,
 * and stays in the core's cache while it is multiplied by each token.
 */
final class MatrixProduct {

	/** Splits a long prompt, so that the tokens of one item stay in the core's cache. */
	private static final int TOKENS_PER_ITEM = 60;

	private final Workers workers;

	private final Scratch[] scratchByWorker;

	private final IntegerInput integers;

	private float[] groupSums = {};

	MatrixProduct(Workers workers) {
		this.workers = workers;
		this.scratchByWorker = Stream.generate(Scratch::new).limit(workers.threads()).toArray(Scratch[]::new);
		this.integers = new IntegerInput(workers);
	}

	void multiply(JvmTensor x, PanelMatrix matrix, JvmTensor out) {
		Operands operands = operands(x, matrix, out);
		int blocks = Math.ceilDiv(x.rows(), TOKENS_PER_ITEM);
		int bands = Math.ceilDiv(matrix.rows(), bandRows(matrix));
		this.workers.forEach(bands * blocks, (long) x.rows() * matrix.rows() * matrix.columns(), (item, worker) -> {
			int block = item / bands;
			int token = x.rows() * block / blocks;
			multiplyBand(operands, matrix, item % bands, token, x.rows() * (block + 1) / blocks - token, out, worker);
		});
	}

	/** Computes only these bands of the output. */
	void multiply(JvmTensor x, PanelMatrix matrix, BitSet bands, JvmTensor out) {
		Operands operands = operands(x, matrix, out);
		int[] chosen = bands.stream().toArray();
		this.workers.forEach(chosen.length, (long) x.rows() * chosen.length * bandRows(matrix) * matrix.columns(),
				(item, worker) -> multiplyBand(operands, matrix, chosen[item], 0, x.rows(), out, worker));
	}

	/**
	 * Multiplies each run of rows by a matrix of its own, in one loop over the workers.
	 * @param firstRows where each matrix's rows begin, and last where all of them end
	 */
	void multiply(JvmTensor x, List<PanelMatrix> matrices, int[] firstRows, JvmTensor out) {
		PanelMatrix any = matrices.getFirst();
		Operands shared = operands(x, any, out);
		int[] used = IntStream.range(0, matrices.size()).filter((i) -> firstRows[i + 1] > firstRows[i]).toArray();
		int bands = Math.ceilDiv(any.rows(), bandRows(any));
		this.workers.forEach(used.length * bands, (long) x.rows() * any.rows() * any.columns(), (item, worker) -> {
			int index = used[item / bands];
			PanelMatrix matrix = matrices.get(index);
			multiplyBand(shared.withScales(matrix.scales()), matrix, item % bands, firstRows[index],
					firstRows[index + 1] - firstRows[index], out, worker);
		});
	}

	static int bandRows(PanelMatrix matrix) {
		return matrix.kernels().panelsAtOnce() * Simd.PANEL_ROWS;
	}

	private void multiplyBand(Operands operands, PanelMatrix matrix, int band, int token, int tokens, JvmTensor out,
			int worker) {
		Scratch scratch = this.scratchByWorker[worker];
		IntegerKernels integerKernels = matrix.integerKernels();
		if (integerKernels != null) {
			integerKernels.multiply(this.integers, matrix, band, token, tokens, out,
					scratch.address(IntegerKernels.SCRATCH_BYTES));
			return;
		}
		int bandRows = bandRows(matrix);
		int outAt = token * operands.outStride() + band * bandRows;
		for (int i = 0; i < tokens; i++) {
			int start = outAt + i * operands.outStride();
			Arrays.fill(operands.out(), start, start + bandRows, 0);
		}
		Kernels kernels = matrix.kernels();
		int panel = band * kernels.panelsAtOnce();
		int xAt = token * operands.xStride();
		if (matrix.encoding().isAffine() && tokens >= Kernels.UNPACKED_TOKENS) {
			kernels.multiplyUnpacked(operands, matrix.address(), panel, matrix.columns(), tokens, xAt, outAt,
					scratch.tile, scratch.address(kernels.panelsAtOnce() * matrix.streamBytes()));
		}
		else {
			kernels.multiply(operands, matrix.address(), panel, matrix.columns(), tokens, xAt, outAt, scratch.tile);
		}
	}

	/** Also prepares what the matrix's kernels need of the input. */
	private Operands operands(JvmTensor x, PanelMatrix matrix, JvmTensor out) {
		if (matrix.integerKernels() != null) {
			this.integers.round(x, matrix.affineBits(), matrix.groupSize());
		}
		else if (matrix.encoding().isAffine()) {
			sumGroups(x, matrix.groupSize());
		}
		return new Operands(x.data(), x.stride(), out.data(), out.stride(), matrix.streamBytes(), matrix.scales(),
				matrix.groupSize(), this.groupSums);
	}

	/** Strides and group sizes are such that no group straddles two rows. */
	private void sumGroups(JvmTensor x, int groupSize) {
		int groups = x.rows() * x.stride() / groupSize;
		if (this.groupSums.length < groups) {
			this.groupSums = new float[2 * groups];
		}
		for (int group = 0; group < groups; group++) {
			this.groupSums[group] = FloatLoops.sum(x.data(), group * groupSize, groupSize);
		}
	}

	/** One worker's space, on the heap and off it. */
	private static final class Scratch {

		private final float[] tile = Kernels.newTile();

		private MemorySegment memory = MemorySegment.NULL;

		/** The address of at least so many bytes. */
		long address(long bytes) {
			if (this.memory.byteSize() < bytes) {
				this.memory = Arena.ofAuto().allocate(bytes, 64);
			}
			return this.memory.address();
		}

	}

}

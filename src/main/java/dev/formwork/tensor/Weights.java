package dev.formwork.tensor;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.UnaryOperator;

import dev.formwork.support.Internal;

/**
 * A matrix as a checkpoint stores it, row after row. Its segments are native or mapped
 * memory that any thread may read, and need not be aligned.
 */
public sealed interface Weights {

	int rows();

	int columns();

	/** The type of the real numbers among the weights. */
	FloatType type();

	/** One value, slowly: the definition that every backend has to agree with. */
	float get(int row, int column);

	/** Some consecutive rows, which share this matrix's memory. */
	@Internal
	default Weights slice(int firstRow, int count) {
		UnaryOperator<MemorySegment> rowsOf = (all) -> all.asSlice(all.byteSize() / rows() * firstRow,
				all.byteSize() / rows() * count);
		return switch (this) {
			case Dense dense -> new Dense(count, columns(), type(), rowsOf.apply(dense.data()));
			case Affine affine -> new Affine(count, columns(), affine.bits(), affine.groupSize(),
					rowsOf.apply(affine.codes()), type(), rowsOf.apply(affine.scales()), rowsOf.apply(affine.biases()));
		};
	}

	/** Plain floating-point numbers. */
	record Dense(int rows, int columns, FloatType type, MemorySegment data) implements Weights {

		@Override
		public float get(int row, int column) {
			return this.type.get(this.data, (long) row * this.columns + column);
		}

	}

	/**
	 * MLX's affine quantization. Each run of {@code groupSize} columns in a row has a
	 * scale and a bias, and a value is {@code scale * code + bias}.
	 *
	 * @param columns the number of values in a row, a multiple of the group size
	 * @param bits 2, 3, 4, 5, 6 or 8
	 * @param groupSize 32, 64 or 128
	 * @param codes unsigned codes, packed without gaps from the low bits up; a checkpoint
	 * declares them as {@code columns * bits / 32} words a row
	 * @param type the type of the scales and the biases
	 */
	record Affine(int rows, int columns, int bits, int groupSize, MemorySegment codes, FloatType type,
			MemorySegment scales, MemorySegment biases) implements Weights {

		@Override
		public float get(int row, int column) {
			long group = ((long) row * this.columns + column) / this.groupSize;
			return this.type.get(this.scales, group) * code(row, column) + this.type.get(this.biases, group);
		}

		public int code(int row, int column) {
			long bit = ((long) row * this.columns + column) * this.bits;
			int shift = (int) (bit & 7);
			int window = unsignedByte(bit >>> 3);
			if (shift + this.bits > 8) {
				window |= unsignedByte((bit >>> 3) + 1) << 8;
			}
			return (window >>> shift) & ((1 << this.bits) - 1);
		}

		private int unsignedByte(long offset) {
			return this.codes.get(ValueLayout.JAVA_BYTE, offset) & 0xFF;
		}

	}

}

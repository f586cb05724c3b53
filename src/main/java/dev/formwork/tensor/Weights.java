package dev.formwork.tensor;

import java.lang.foreign.Arena;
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
		return withRows(count,
				(all) -> all.asSlice(all.byteSize() / rows() * firstRow, all.byteSize() / rows() * count));
	}

	/** A copy of the given rows, in that order. */
	@Internal
	default Weights selectRows(int[] rows, Arena arena) {
		return withRows(rows.length, (all) -> {
			long rowBytes = all.byteSize() / rows();
			MemorySegment selected = arena.allocate(rowBytes * rows.length);
			for (int i = 0; i < rows.length; i++) {
				MemorySegment.copy(all, rows[i] * rowBytes, selected, i * rowBytes, rowBytes);
			}
			return selected;
		});
	}

	/**
	 * @param rowsOf gives the wanted rows' part of each of this matrix's segments
	 */
	private Weights withRows(int count, UnaryOperator<MemorySegment> rowsOf) {
		return switch (this) {
			case Dense dense -> new Dense(count, columns(), type(), rowsOf.apply(dense.data()));
			case Affine affine -> new Affine(count, columns(), affine.bits(), affine.groupSize(),
					rowsOf.apply(affine.codes()), type(), rowsOf.apply(affine.scales()), rowsOf.apply(affine.biases()));
			case Mxfp4 mxfp4 ->
				new Mxfp4(count, columns(), rowsOf.apply(mxfp4.codes()), rowsOf.apply(mxfp4.exponents()));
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

	/**
	 * The MXFP4 of the Open Compute Project's microscaling formats. Each run of 32
	 * columns shares a power of two, and a value is that times a 4-bit float.
	 *
	 * @param codes two to a byte, the low half first
	 * @param exponents a byte for each run: the power's exponent plus 127
	 */
	@Internal
	record Mxfp4(int rows, int columns, MemorySegment codes, MemorySegment exponents) implements Weights {

		public static final int GROUP_SIZE = 32;

		public static final int BITS = 4;

		private static final float[] MAGNITUDES = { 0, 0.5f, 1, 1.5f, 2, 3, 4, 6 };

		/** The value of a code, whose highest bit is its sign. */
		public static float decode(int code) {
			return (code < 8) ? MAGNITUDES[code] : -MAGNITUDES[code - 8];
		}

		/** The type that holds every value exactly. */
		@Override
		public FloatType type() {
			return FloatType.BF16;
		}

		@Override
		public float get(int row, int column) {
			int pair = this.codes.get(ValueLayout.JAVA_BYTE, ((long) row * this.columns + column) / 2);
			return decode((pair >> (column % 2 * BITS)) & 15) * scale(row, column / GROUP_SIZE);
		}

		public float scale(int row, int group) {
			byte exponent = this.exponents.get(ValueLayout.JAVA_BYTE, (long) row * (this.columns / GROUP_SIZE) + group);
			return Math.scalb(1f, Byte.toUnsignedInt(exponent) - Float.MAX_EXPONENT);
		}

	}

}

package dev.formwork.tensor;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** How a checkpoint stores a real number. All are little-endian. */
public enum FloatType {

	BF16(2), F16(2), F32(4);

	private final int bytes;

	FloatType(int bytes) {
		this.bytes = bytes;
	}

	public int bytes() {
		return this.bytes;
	}

	/** The element at an index; the data need not be aligned. */
	public float get(MemorySegment data, long index) {
		return switch (this) {
			case BF16 -> Float.intBitsToFloat(data.getAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, index) << 16);
			case F16 -> Float.float16ToFloat(data.getAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, index));
			case F32 -> data.getAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, index);
		};
	}

	/** Stores the nearest value that this type has, ties to even. */
	public void set(MemorySegment data, long index, float value) {
		switch (this) {
			case BF16 -> {
				int bits = Float.floatToIntBits(value);
				int rounded = bits + 0x7FFF + ((bits >>> 16) & 1);
				data.setAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, index, (short) (rounded >>> 16));
			}
			case F16 -> data.setAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, index, Float.floatToFloat16(value));
			case F32 -> data.setAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, index, value);
		}
	}

}

package dev.formwork.tensor.jvm;

import java.nio.ByteOrder;

import dev.formwork.tensor.jvm.Encoding.Reals;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

import static dev.formwork.tensor.jvm.Simd.INTS;
import static dev.formwork.tensor.jvm.Simd.VECTOR_BYTES;

/**
 * Reads the vectors of a {@link PanelMatrix}, whose 32-bit lanes each hold a row of a
 * panel's first half and one of its second. The kernels pass constants for the type, so
 * the JIT keeps one branch of each method.
 */
final class Words {

	/** The bits of a half float once they are shifted to their places in a float. */
	private static final int F16_FIELDS = 0x8FFFE000;

	/** The difference between the two types' exponent biases. */
	private static final float F16_RESCALE = 0x1p112f;

	private Words() {
	}

	static IntVector at(long address) {
		return IntVector.fromMemorySegment(INTS, NativeMemory.ALL, address, ByteOrder.LITTLE_ENDIAN);
	}

	/**
	 * Changes no address, but shows the compiler that adding an offset cannot overflow,
	 * so that it drops the bounds checks and the loop nest that it would build around
	 * them.
	 */
	static long bounded(long address) {
		return address & ((1L << 60) - 1);
	}

	/** The numbers of the first half of a panel's rows. */
	static FloatVector low(Reals type, IntVector words) {
		return (type == Reals.F32) ? words.reinterpretAsFloats()
				: fromHighHalves(type, words.lanewise(VectorOperators.LSHL, 16));
	}

	/** Only 32-bit floats need a second vector, which follows the words' address. */
	static FloatVector high(Reals type, IntVector words, long address) {
		return (type == Reals.F32) ? at(address + VECTOR_BYTES).reinterpretAsFloats()
				: fromHighHalves(type, words.and(0xFFFF0000));
	}

	/** An {@code INT16} comes out 65,536 times too large, which its scale allows for. */
	private static FloatVector fromHighHalves(Reals type, IntVector words) {
		if (type == Reals.F16) {
			return words.lanewise(VectorOperators.ASHR, 3).and(F16_FIELDS).reinterpretAsFloats().mul(F16_RESCALE);
		}
		return (type == Reals.INT16) ? toFloats(words) : words.reinterpretAsFloats();
	}

	static FloatVector toFloats(IntVector words) {
		return (FloatVector) words.convert(VectorOperators.I2F, 0);
	}

}

package dev.formwork.tensor.jvm;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The vector width, chosen once, and the sizes that follow from it. */
final class Simd {

	/** Wider vectors than 512 bits would make a panel outgrow a block of the KV cache. */
	static final VectorSpecies<Float> FLOATS = (FloatVector.SPECIES_PREFERRED.vectorBitSize() > 512)
			? FloatVector.SPECIES_512 : FloatVector.SPECIES_PREFERRED;

	static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);

	static final int LANES = FLOATS.length();

	static final int VECTOR_BYTES = LANES * Float.BYTES;

	/** AVX-512 and 64-bit Arm have twice the vector registers of AVX2. */
	static final int REGISTERS = (LANES == 16 || "aarch64".equals(System.getProperty("os.arch"))) ? 32 : 16;

	/** The rows of a matrix that lie side by side: see {@link PanelMatrix}. */
	static final int PANEL_ROWS = 2 * LANES;

	private Simd() {
	}

	/**
	 * Rounds a count of outputs up to the four panels that a kernel may write at once.
	 */
	static int padded(int count) {
		return roundUp(count, 4 * PANEL_ROWS);
	}

	static int roundUp(int count, int multiple) {
		return Math.ceilDiv(count, multiple) * multiple;
	}

}

package dev.formwork.model.checkpoint;

import java.lang.foreign.MemorySegment;
import java.util.List;

import dev.formwork.model.ModelException;
import dev.formwork.tensor.FloatType;

/**
 * One tensor of a safetensors file.
 *
 * @param dtype as the format spells it, such as {@code BF16} or {@code U32}
 * @param data mapped, and valid until the files are closed
 */
record StoredTensor(String name, String dtype, List<Integer> shape, MemorySegment data) {

	FloatType floatType() {
		return switch (this.dtype) {
			case "BF16" -> FloatType.BF16;
			case "F16" -> FloatType.F16;
			case "F32" -> FloatType.F32;
			default -> throw new ModelException(this.name + " is stored as " + this.dtype
					+ ", which is not supported: use a checkpoint in BF16, F16, F32, MXFP4 or MLX's affine quantization");
		};
	}

	boolean holdsBytes() {
		return this.dtype.equals("U8");
	}

	/** The size of one dimension, of a tensor that has to have this many. */
	int size(int dimension, int dimensions) {
		if (this.shape.size() != dimensions || this.shape.contains(0)) {
			throw new ModelException(
					this.name + " has the shape " + this.shape + ", which this architecture cannot use");
		}
		return this.shape.get(dimension);
	}

	/** A stack of so many matrices as one matrix, with all their rows. */
	StoredTensor unstacked(int count, int rows) {
		int columns = requireShape(count, rows, size(2, 3)).size(2, 3);
		return new StoredTensor(this.name, this.dtype, List.of(count * rows, columns), this.data);
	}

	StoredTensor requireShape(Integer... expected) {
		if (!this.shape.equals(List.of(expected))) {
			throw new ModelException(
					this.name + " has the shape " + this.shape + ", but config.json implies " + List.of(expected));
		}
		return this;
	}

}

package dev.formwork.model.checkpoint;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

import dev.formwork.model.ModelException;
import dev.formwork.support.Internal;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Weights;

/** Turns a matrix as a checkpoint stores it into the one that a model multiplies by. */
@Internal
public interface Rearrangement {

	Rearrangement NONE = (stored, _) -> stored;

	/**
	 * The matrix to load in place of the stored one.
	 * @param arena a shared arena for the result, which is closed once a backend has it
	 */
	Weights apply(Weights stored, Arena arena);

	/** Transposes a matrix that is not quantized, and keeps these rows of the result. */
	static Rearrangement columnsAsRows(int[] columns) {
		return (stored, arena) -> {
			if (!(stored instanceof Weights.Dense)) {
				throw new ModelException("The checkpoint has a quantized matrix where a plain one is expected");
			}
			FloatType type = stored.type();
			MemorySegment data = arena.allocate((long) columns.length * stored.rows() * type.bytes());
			IntStream.range(0, columns.length).parallel().forEach((row) -> {
				for (int column = 0; column < stored.rows(); column++) {
					type.set(data, (long) row * stored.rows() + column, stored.get(column, columns[row]));
				}
			});
			return new Weights.Dense(columns.length, stored.rows(), type, data);
		};
	}

}

package dev.formwork.model.architecture;

import org.jspecify.annotations.Nullable;

import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;

/**
 * The part of a layer through which a token learns of earlier ones: attention, or a
 * recurrence. It runs in two steps, because in the last layer most prompt tokens need
 * only be remembered.
 */
interface Mixer {

	/** What the mixer keeps of each sequence. */
	Memory memory();

	/**
	 * Adds every row to its sequence's memory.
	 * @return a row for each row of {@code x}, for {@link #read} to go on from
	 */
	Tensor write(Scope scope, RowLayout layout, Tensor x);

	/**
	 * The mixer's output.
	 * @param written the rows of {@link #write}'s result that the layout describes
	 */
	Tensor read(Scope scope, RowLayout layout, Tensor written);

	/**
	 * What a layer keeps of one sequence.
	 *
	 * @param keysAndValues the shape of its KV cache, if it has one
	 * @param states how many recurrent states it has
	 * @param stateBytes what they take together
	 */
	record Memory(@Nullable Heads keysAndValues, int states, long stateBytes) {

		static final Memory NONE = new Memory(null, 0, 0);

	}

	/**
	 * The shape of a KV cache.
	 *
	 * @param window how many positions a token sees, or {@link SelfAttention#NO_WINDOW}
	 */
	record Heads(int count, int size, int window) {

		boolean isSliding() {
			return this.window != SelfAttention.NO_WINDOW;
		}

	}

}

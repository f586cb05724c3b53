package dev.formwork.schema;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;

import dev.formwork.automaton.WorkBudget;

/**
 * An ordered set that charges each comparison to the work budget. A hostile schema can
 * choose values that share a hash, which would make a plain set quadratic unnoticed.
 */
final class DistinctValues<T> {

	private static final int STEPS_PER_COMPARISON = 12;

	private final ToLongFunction<? super T> weights;

	private final Set<ChargedValue> entries = new HashSet<>();

	private final List<T> values = new ArrayList<>();

	/**
	 * @param weights the steps that hashing or comparing a value takes
	 */
	DistinctValues(ToLongFunction<? super T> weights) {
		this.weights = weights;
	}

	/** Says whether the value is new. */
	boolean add(T value) {
		long weight = weights.applyAsLong(value);
		WorkBudget.charge(STEPS_PER_COMPARISON + weight);
		return entries.add(new ChargedValue(value, weight)) && values.add(value);
	}

	List<T> values() {
		return values;
	}

	private record ChargedValue(Object value, long weight) {

		@Override
		public boolean equals(Object other) {
			WorkBudget.charge(STEPS_PER_COMPARISON + weight);
			return other instanceof ChargedValue entry && value.equals(entry.value);
		}

		@Override
		public int hashCode() {
			return value.hashCode();
		}

	}

}

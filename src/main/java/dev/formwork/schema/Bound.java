package dev.formwork.schema;

import java.math.BigDecimal;

import org.jspecify.annotations.Nullable;

/** One end of a range of numbers. */
public record Bound(BigDecimal value, boolean exclusive) {

	static final int LOWER = 1;

	static final int UPPER = -1;

	/**
	 * @param side {@link #LOWER} or {@link #UPPER}
	 */
	static boolean admits(@Nullable Bound bound, int side, BigDecimal number) {
		return bound == null || side * Integer.signum(number.compareTo(bound.value)) >= (bound.exclusive ? 1 : 0);
	}

	static @Nullable Bound tighter(@Nullable Bound a, @Nullable Bound b, int side) {
		return (a != null && admits(b, side, a.value)) ? a : b;
	}

	static @Nullable Bound mirrored(@Nullable Bound bound) {
		return (bound == null) ? null : new Bound(bound.value.negate(), bound.exclusive);
	}

}

package dev.formwork.grammar;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Numeral.LexerState;
import dev.formwork.schema.Bound;
import dev.formwork.schema.NumberShape;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * Finds the ways to complete a numeral with an exponent. It looks only at the members of
 * a shape that are not negative; a mirrored shape serves negative numerals.
 * <p>
 * With more decimals and an exponent e, 25 may become anything in [25, 26) × 10^e. The
 * search asks the shape about that interval for each e that could reach a member. Under
 * {@code maximum: 1} it finds {@code 25e-2}. A number's <em>decade</em> is the power of
 * ten of its first digit: 2 for 250.
 * <p>
 * The search counts only on completions that add no digit before the point. After each
 * further byte of such a completion it therefore finds the same one again, so a viable
 * numeral has no dead end.
 */
final class ExponentSearch {

	/**
	 * With {@code GREATEST_DECADE}, the range of doubles. A client would read a number
	 * beyond it as zero or infinity, which may violate the schema's bounds.
	 */
	private static final int LEAST_DECADE = -324;

	private static final int GREATEST_DECADE = 308;

	/** All exponents, those with the shortest spelling first. */
	private static final List<ExponentRange> EXPONENTS = List.of(new ExponentRange(0, 9), new ExponentRange(-1, -9),
			new ExponentRange(10, 99), new ExponentRange(-10, -99), new ExponentRange(100, 999),
			new ExponentRange(-100, -999));

	private static final int NONE = Integer.MIN_VALUE;

	private final NumberShape shape;

	private final int digitCap;

	/** No positive member lies outside these decades. */
	private final int lowest;

	private final int highest;

	/**
	 * Bounds the exponents to try. A number that ends in this many zeros is larger than
	 * every constant of the shape, and has all the factors 2 and 5 of its step. If it is
	 * no member, more zeros cannot make it one.
	 */
	private final int enoughZeros;

	ExponentSearch(NumberShape shape, int digitCap) {
		this.shape = shape;
		this.digitCap = digitCap;
		BigDecimal least = (shape.values() != null) ? shape.values().higher(BigDecimal.ZERO) : valueOf(shape.lower());
		this.lowest = Stream.of(least, shape.step())
			.filter((limit) -> limit != null && limit.signum() > 0)
			.mapToInt(ExponentSearch::decade)
			.reduce(Math.min(LEAST_DECADE, -digitCap), Math::max);
		BigDecimal greatest = shape.greatest();
		int ceiling = Math.max(GREATEST_DECADE, digitCap);
		this.highest = (greatest == null) ? ceiling
				: (greatest.signum() > 0) ? Math.min(ceiling, decade(greatest)) : lowest - 1;
		this.enoughZeros = 1 + Math.max(0, shape.wholeDigitsMentioned())
				+ ((shape.step() == null) ? 0 : shape.step().unscaledValue().bitLength());
	}

	private static @Nullable BigDecimal valueOf(@Nullable Bound bound) {
		return (bound == null) ? null : bound.value();
	}

	private static int decade(BigDecimal positive) {
		return positive.precision() - positive.scale() - 1;
	}

	/** Whether a whole decade lies between the lowest and the highest. */
	boolean spansADecade() {
		return highest - lowest >= 2;
	}

	/** Whether a numeral in its exponent is a member as it stands. */
	boolean accepts(Numeral numeral) {
		return firstExponent(numeral.magnitude(), 0, exponentsAfter(numeral, 0)) != NONE;
	}

	boolean canComplete(Numeral numeral) {
		if (numeral.lexerState().isInExponent()) {
			return restOfExponent(numeral) != null;
		}
		if (numeral.magnitude().signum() == 0) {
			return firstSignificantDigits(numeral).anyMatch((start) -> canComplete(start.numeral()));
		}
		return shortestExponent(numeral.magnitude(), decimalsLeft(numeral)) != NONE;
	}

	/** The fewest characters that complete the numeral with an exponent, if any do. */
	@Nullable String shortestRest(Numeral numeral) {
		if (numeral.lexerState().isInExponent()) {
			return restOfExponent(numeral);
		}
		String best = null;
		if (numeral.magnitude().signum() == 0) {
			for (Extension start : firstSignificantDigits(numeral).toList()) {
				String rest = shortestRest(start.numeral());
				best = (rest == null) ? best : shorter(best, start.text() + rest);
			}
			return best;
		}
		int most = canComplete(numeral) ? decimalsLeft(numeral) : -1;
		for (int more = (numeral.lexerState() == LexerState.POINT) ? 1 : 0; more <= most
				&& (best == null || more + "e0".length() < best.length()); more++) {
			int exponent = shortestExponent(numeral.magnitude(), more);
			if (exponent != NONE) {
				String mantissa = requireLive(least(numeral.magnitude(), more, exponent)).scaleByPowerOfTen(-exponent)
					.setScale(numeral.magnitude().scale() + more, RoundingMode.UNNECESSARY)
					.toPlainString();
				best = shorter(best, mantissa.substring(numeral.length()) + "e" + exponent);
			}
		}
		return best;
	}

	private static String shorter(@Nullable String best, String other) {
		return (best == null || other.length() < best.length()) ? other : best;
	}

	private int decimalsLeft(Numeral numeral) {
		return digitCap - numeral.magnitude().scale();
	}

	/** The ways to add a first digit other than zero. */
	private Stream<Extension> firstSignificantDigits(Numeral numeral) {
		if (decimalsLeft(numeral) == 0) {
			return Stream.empty();
		}
		String point = (numeral.lexerState() == LexerState.ZERO) ? "." : "";
		Numeral before = point.isEmpty() ? numeral : requireLive(numeral.next('.', true));
		return "123456789".chars()
			.mapToObj((digit) -> new Extension(point + (char) digit, requireLive(before.next(digit, true))));
	}

	private @Nullable String restOfExponent(Numeral numeral) {
		if (numeral.lexerState() == LexerState.E) {
			int exponent = shortestExponent(numeral.magnitude(), 0);
			return (exponent == NONE) ? null : Integer.toString(exponent);
		}
		for (int more = (numeral.run() == 0) ? 1 : 0; numeral.run() + more <= Numeral.MAX_EXPONENT_DIGITS; more++) {
			int exponent = firstExponent(numeral.magnitude(), 0, exponentsAfter(numeral, more));
			if (exponent != NONE) {
				String padded = "0".repeat(more) + Math.abs(exponent);
				return padded.substring(padded.length() - more);
			}
		}
		return null;
	}

	/** What a begun exponent may become with so many more digits. */
	private static ExponentRange exponentsAfter(Numeral numeral, int more) {
		int sign = numeral.negativeExponent() ? -1 : 1;
		int scale = Math.powExact(10, more);
		return new ExponentRange(sign * numeral.exponent() * scale, sign * ((numeral.exponent() + 1) * scale - 1));
	}

	private int shortestExponent(BigDecimal mantissa, int moreDecimals) {
		int exponent = NONE;
		for (int i = 0; i < EXPONENTS.size() && exponent == NONE; i++) {
			exponent = firstExponent(mantissa, moreDecimals, EXPONENTS.get(i));
		}
		return exponent;
	}

	/**
	 * The exponent of the range, nearest to zero, with which the mantissa can become a
	 * member by gaining {@code moreDecimals} decimals. {@code NONE} if there is none.
	 */
	private int firstExponent(BigDecimal mantissa, int moreDecimals, ExponentRange range) {
		if (mantissa.signum() == 0) {
			return shape.contains(BigDecimal.ZERO) ? range.nearest() : NONE;
		}
		int from = Math.max(Math.min(range.nearest(), range.farthest()), lowest - decade(mantissa));
		int to = Math.min(Math.max(range.nearest(), range.farthest()), highest - decade(mantissa));
		to = Math.min(to, Math.max(from, enoughZeros + mantissa.scale() + moreDecimals));
		for (int i = 0; i <= to - from; i++) {
			int exponent = (range.farthest() < 0) ? to - i : from + i;
			if (least(mantissa, moreDecimals, exponent) != null) {
				return exponent;
			}
		}
		return NONE;
	}

	private @Nullable BigDecimal least(BigDecimal mantissa, int moreDecimals, int exponent) {
		WorkBudget.charge(10 + (mantissa.precision() + moreDecimals + Math.abs(exponent)) / 8);
		return shape.least(mantissa.scaleByPowerOfTen(exponent),
				mantissa.add(mantissa.ulp()).scaleByPowerOfTen(exponent), mantissa.scale() + moreDecimals - exponent);
	}

	/**
	 * The least mantissa of the same length that has the same completions, for a shape
	 * that is only a range. All that matters there is how the digits compare with those
	 * of the bounds. Between 0 and 1, every mantissa from 0.11 to 0.99 becomes 0.11, so
	 * one cached mask serves them all.
	 */
	BigDecimal leastEquivalent(BigDecimal mantissa) {
		if (mantissa.signum() == 0) {
			return mantissa;
		}
		BigDecimal least = BigDecimal.ONE.scaleByPowerOfTen(decade(mantissa)).setScale(mantissa.scale());
		for (Bound bound : new Bound[] { shape.lower(), shape.upper() }) {
			if (bound != null && bound.value().signum() > 0) {
				BigDecimal digits = bound.value()
					.scaleByPowerOfTen(decade(mantissa) - decade(bound.value()))
					.setScale(mantissa.scale(), RoundingMode.DOWN);
				int order = digits.compareTo(mantissa);
				least = (order == 0) ? mantissa : (order < 0) ? least.max(digits.add(digits.ulp())) : least;
			}
		}
		return least;
	}

	/** Exponents of one sign, from the one nearest to zero. */
	private record ExponentRange(int nearest, int farthest) {
	}

	private record Extension(String text, Numeral numeral) {
	}

}

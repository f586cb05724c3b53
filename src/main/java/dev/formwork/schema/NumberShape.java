package dev.formwork.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * A set of numbers, in exact decimals without trailing zeros.
 *
 * @param values if present, the members; the components after {@code integer} are then
 * empty
 * @param integer whether the schema asked for an integer, which is written without a
 * fraction
 * @param step what every member is a multiple of
 * @param barredSteps what no member is a multiple of
 */
public record NumberShape(@Nullable NavigableSet<BigDecimal> values, boolean integer, @Nullable Bound lower,
		@Nullable Bound upper, @Nullable BigDecimal step, Set<BigDecimal> barredSteps, Set<BigDecimal> barredValues) {

	public static final NumberShape ANY = between(null, null);

	public static final NumberShape INTEGER = new NumberShape(null, true, null, null, BigDecimal.ONE, Set.of(),
			Set.of());

	/** How many consecutive multiples of the step a search for a member tries. */
	private static final int CANDIDATES = 1000;

	/**
	 * Jacobsthal's function bounds the gaps between numbers that none of some steps
	 * divides. With at most this many barred steps, a gap is shorter than
	 * {@code CANDIDATES}, so a search that finds nothing proves the shape empty.
	 */
	private static final int FEW_BARRED_STEPS = 50;

	/** The most digits that a single {@code multipleOf} can have. */
	private static final int MAX_STEP_DIGITS = 800;

	static NumberShape between(@Nullable Bound lower, @Nullable Bound upper) {
		return new NumberShape(null, false, lower, upper, null, Set.of(), Set.of());
	}

	static NumberShape multiplesOf(BigDecimal step, boolean wanted) {
		return new NumberShape(null, false, null, null, wanted ? step : null, wanted ? Set.of() : Set.of(step),
				Set.of());
	}

	static NumberShape of(Collection<BigDecimal> values, boolean integer) {
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * values.size());
		return new NumberShape(new TreeSet<>(values), integer, null, null, null, Set.of(), Set.of());
	}

	public static NumberShape except(Set<BigDecimal> values) {
		return new NumberShape(null, false, null, null, null, Set.of(), values);
	}

	/**
	 * The numbers that are in both shapes.
	 * @throws BeyondReachException if their steps have no common multiple of a usable
	 * size
	 */
	public NumberShape and(NumberShape other) {
		if (values != null) {
			return of(values.stream().filter(other::contains).toList(), integer || other.integer);
		}
		if (other.values != null) {
			return other.and(this);
		}
		BigDecimal bothStep = (step == null) ? other.step : leastCommonMultiple(step, other.step);
		if (bothStep != null && bothStep.precision() > MAX_STEP_DIGITS) {
			throw new BeyondReachException("a common multiple would have more than " + MAX_STEP_DIGITS + " digits");
		}
		return new NumberShape(null, integer || other.integer, Bound.tighter(lower, other.lower, Bound.LOWER),
				Bound.tighter(upper, other.upper, Bound.UPPER), bothStep, Sets.union(barredSteps, other.barredSteps),
				Sets.union(barredValues, other.barredValues));
	}

	/** The same members with their signs changed. */
	public NumberShape mirrored() {
		return (values != null) ? of(values.stream().map(BigDecimal::negate).toList(), integer)
				: new NumberShape(null, integer, Bound.mirrored(upper), Bound.mirrored(lower), step, barredSteps,
						(barredValues instanceof NumberSet taken) ? taken.mirrored()
								: barredValues.stream().map(BigDecimal::negate).collect(Collectors.toSet()));
	}

	public boolean contains(BigDecimal number) {
		if (values != null) {
			return values.contains(number);
		}
		return Bound.admits(lower, Bound.LOWER, number) && Bound.admits(upper, Bound.UPPER, number)
				&& (step == null || isMultiple(number, step)) && !isMultipleOfBarredStep(number)
				&& (barredValues.isEmpty() || !barredValues.contains(JsonValues.number(number)));
	}

	/** A number that no member exceeds, if there is one. */
	public @Nullable BigDecimal greatest() {
		return (values != null && !values.isEmpty()) ? values.last() : (upper == null) ? null : upper.value();
	}

	boolean isEmpty() {
		if (values != null) {
			return values.isEmpty();
		}
		int decimals = decimalsNeeded();
		boolean noneFound = least(BigDecimal.ZERO, null, decimals) == null
				&& mirrored().least(BigDecimal.ZERO, null, decimals) == null;
		if (noneFound && barredSteps.size() > FEW_BARRED_STEPS && (step == null || !isMultipleOfBarredStep(step))) {
			throw new BeyondReachException("it rules out the multiples of more than " + FEW_BARRED_STEPS + " numbers");
		}
		return noneFound;
	}

	/**
	 * Enough decimals that an interval with any member has one with no more than this.
	 */
	public int decimalsNeeded() {
		int margin = (values != null) ? 0 : 2 + Integer.toString(barredValues.size()).length();
		return margin + constants().mapToInt((constant) -> Math.max(0, constant.scale())).max().orElse(0);
	}

	/** The digits before the point of the largest number that the shape mentions. */
	public int wholeDigitsMentioned() {
		return constants().mapToInt((constant) -> constant.precision() - constant.scale()).max().orElse(0);
	}

	private Stream<BigDecimal> constants() {
		if (values != null) {
			return values.stream();
		}
		return Stream
			.of(Stream.ofNullable(lower).map(Bound::value), Stream.ofNullable(upper).map(Bound::value),
					Stream.ofNullable(step), barredSteps.stream(),
					(barredValues instanceof NumberSet taken) ? taken.extremes() : barredValues.stream())
			.flatMap((constants) -> constants);
	}

	/**
	 * The least member from {@code from} up to but not including {@code to} that has at
	 * most so many decimals.
	 */
	public @Nullable BigDecimal least(BigDecimal from, @Nullable BigDecimal to, int decimals) {
		if (values != null) {
			for (BigDecimal value : (to == null) ? values.tailSet(from) : values.subSet(from, to)) {
				WorkBudget.charge(1);
				if (value.scale() <= decimals) {
					return value;
				}
			}
			return null;
		}
		BigDecimal start = (lower == null) ? from : from.max(lower.value());
		if ((to != null && start.compareTo(to) >= 0) || !Bound.admits(upper, Bound.UPPER, start)) {
			return null;
		}
		BigDecimal unit = (step != null && step.scale() <= decimals) ? step
				: leastCommonMultiple(BigDecimal.ONE.scaleByPowerOfTen(-decimals), step);
		if (isMultipleOfBarredStep(unit)) {
			return null;
		}
		BigDecimal candidate = start.divide(unit, 0, RoundingMode.CEILING).multiply(unit);
		for (int tries = 0; tries < CANDIDATES + 4 * barredValues.size(); tries++) {
			WorkBudget.charge(5);
			candidate = (barredValues instanceof NumberSet taken) ? taken.skipRun(candidate, unit) : candidate;
			if ((to != null && candidate.compareTo(to) >= 0) || !Bound.admits(upper, Bound.UPPER, candidate)) {
				return null;
			}
			if (contains(candidate)) {
				return candidate;
			}
			candidate = candidate.add(unit);
		}
		return null;
	}

	private boolean isMultipleOfBarredStep(BigDecimal number) {
		return !barredSteps.isEmpty() && barredSteps.stream().anyMatch((barred) -> isMultiple(number, barred));
	}

	private static boolean isMultiple(BigDecimal number, BigDecimal step) {
		WorkBudget.charge(2 + (number.precision() + Math.abs(number.scale() - step.scale())) / 8);
		return number.divide(step, 0, RoundingMode.DOWN).multiply(step).compareTo(number) == 0;
	}

	private static BigDecimal leastCommonMultiple(BigDecimal a, @Nullable BigDecimal b) {
		if (b == null) {
			return a;
		}
		int scale = Math.max(a.scale(), b.scale());
		BigInteger left = a.setScale(scale).unscaledValue();
		BigInteger right = b.setScale(scale).unscaledValue();
		WorkBudget.charge(10 + left.bitLength() + (long) right.bitLength());
		return JsonValues.number(new BigDecimal(left.divide(left.gcd(right)).multiply(right), scale));
	}

}

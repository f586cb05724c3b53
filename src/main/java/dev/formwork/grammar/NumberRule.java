package dev.formwork.grammar;

import java.math.BigDecimal;
import java.util.Objects;

import com.github.benmanes.caffeine.cache.Interner;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Numeral.Phase;
import dev.formwork.schema.Bound;
import dev.formwork.schema.NumberShape;
import org.jspecify.annotations.Nullable;

/**
 * One alternative for a number. The beginning of a numeral stands for intervals: 12 may
 * become anything in [12, 13), [120, 130), [1200, 1300) and so on. It is viable if one of
 * them holds a member of the shape. Equal rules are one object, so that schemas share
 * masks.
 */
final class NumberRule {

	private static final int USUAL_DIGIT_CAP = 40;

	private static final Interner<NumberRule> INTERNED = Interner.newWeakInterner();

	static final NumberRule ANY = INTERNED.intern(new NumberRule(NumberShape.ANY, true, USUAL_DIGIT_CAP));

	static final NumberRule INTEGER = INTERNED.intern(new NumberRule(NumberShape.INTEGER, false, USUAL_DIGIT_CAP));

	final NumberShape shape;

	private final NumberShape mirrored;

	private final boolean allowsExponent;

	private final int digitCap;

	private final int decimals;

	/** Whether every numeral of the right syntax will do, whatever its value. */
	private final boolean isFree;

	private final @Nullable NumberRule freed;

	private final @Nullable String shortest;

	private final int hash;

	private NumberRule(NumberShape shape, boolean allowsExponent, int digitCap) {
		this.shape = shape;
		this.mirrored = shape.mirrored();
		this.allowsExponent = allowsExponent;
		this.digitCap = digitCap;
		this.decimals = shape.integer() ? 0 : shape.decimalsNeeded();
		this.isFree = isRange(shape) && shape.lower() == null && shape.upper() == null;
		this.freed = (isFree || !isRange(shape)) ? null : INTERNED
			.intern(new NumberRule(shape.integer() ? NumberShape.INTEGER : NumberShape.ANY, allowsExponent, digitCap));
		this.hash = Objects.hash(shape, allowsExponent, digitCap);
		String positive = shortestFrom(Numeral.START);
		String negative = (positive != null && positive.length() <= 2) ? null
				: shortestFrom(new Numeral(Phase.SIGN, true, 0, BigDecimal.ZERO));
		this.shortest = (negative != null && (positive == null || negative.length() + 1 < positive.length()))
				? "-" + negative : positive;
	}

	static NumberRule of(NumberShape shape) {
		if (shape.equals(NumberShape.ANY) || shape.equals(NumberShape.INTEGER)) {
			return shape.integer() ? INTEGER : ANY;
		}
		// An exponent could bring any digits back within other bounds, and mislead the
		// model.
		boolean signAlone = isRange(shape) && !shape.integer() && isZeroOrAbsent(shape.lower())
				&& isZeroOrAbsent(shape.upper());
		return INTERNED.intern(new NumberRule(shape, signAlone,
				Math.max(USUAL_DIGIT_CAP, Math.max(shape.decimalsNeeded(), shape.wholeDigitsMentioned() + 2))));
	}

	private static boolean isRange(NumberShape shape) {
		return shape.values() == null && shape.barredSteps().isEmpty() && shape.barredValues().isEmpty()
				&& (shape.step() == null || (shape.integer() && shape.step().compareTo(BigDecimal.ONE) == 0));
	}

	private static boolean isZeroOrAbsent(@Nullable Bound bound) {
		return bound == null || bound.value().signum() == 0;
	}

	long cost() {
		return (shortest == null) ? Cost.NEVER : shortest.length();
	}

	boolean isInexhaustible() {
		return shortest != null && shape.values() == null && (shape.lower() == null || shape.upper() == null);
	}

	int sizeInBytes() {
		return 300 + 160 * ((shape.values() != null) ? shape.values() : shape.barredValues()).size();
	}

	boolean hasOneValue() {
		return shape.values() != null && shape.values().size() == 1;
	}

	Reading start() {
		return new Reading(this, Numeral.START);
	}

	private NumberShape side(Numeral numeral) {
		return numeral.negative() ? mirrored : shape;
	}

	private int capOf(Numeral numeral) {
		return numeral.phase().isInExponent() ? Numeral.MAX_EXPONENT_DIGITS : digitCap;
	}

	private boolean isViable(Numeral numeral) {
		Phase phase = numeral.phase();
		if (numeral.run() > capOf(numeral) || (phase == Phase.POINT && shape.integer())
				|| (phase == Phase.E && !allowsExponent)) {
			return false;
		}
		if (isFree || phase.isInExponent()) {
			return isFree || side(numeral).contains(numeral.magnitude());
		}
		for (int more = 0; isWithinReach(numeral, more); more++) {
			if (least(numeral, more, mostDecimals(numeral)) != null) {
				return true;
			}
		}
		return false;
	}

	/** Whether so many more digits may come before the point. */
	private boolean isWithinReach(Numeral numeral, int more) {
		Phase phase = numeral.phase();
		if (more > 0 && phase != Phase.WHOLE && phase != Phase.START && phase != Phase.SIGN) {
			return false;
		}
		BigDecimal greatest = side(numeral).greatest();
		return numeral.run() + more <= digitCap
				&& (greatest == null || intervalStart(numeral, more).compareTo(greatest) <= 0);
	}

	private static BigDecimal intervalStart(Numeral numeral, int more) {
		return (numeral.phase().compareTo(Phase.SIGN) <= 0 && more > 1) ? BigDecimal.ONE.scaleByPowerOfTen(more - 1)
				: numeral.magnitude().scaleByPowerOfTen(more);
	}

	private static BigDecimal intervalEnd(Numeral numeral, int more) {
		return numeral.magnitude().add(numeral.magnitude().ulp()).scaleByPowerOfTen(more);
	}

	private @Nullable BigDecimal least(Numeral numeral, int more, int mostDecimals) {
		WorkBudget.charge(10);
		return side(numeral).least(intervalStart(numeral, more), intervalEnd(numeral, more), mostDecimals);
	}

	private int mostDecimals(Numeral numeral) {
		return shape.integer() ? 0 : Math.min(digitCap, Math.max(decimals, numeral.magnitude().scale() + 2));
	}

	/** Whether all that the numeral may become lies within the bounds. */
	private boolean isSettled(Numeral numeral) {
		NumberShape side = side(numeral);
		return numeral.phase() != Phase.SIGN && side.contains(numeral.magnitude()) && (side.upper() == null
				|| (numeral.phase() != Phase.WHOLE && intervalEnd(numeral, 0).compareTo(side.upper().value()) <= 0));
	}

	/** The fewest characters that complete a viable numeral, without a new sign. */
	private @Nullable String shortestFrom(Numeral numeral) {
		Phase phase = numeral.phase();
		if (isFree || phase.isInExponent()) {
			return phase.isComplete() ? "" : "0";
		}
		int written = (phase.compareTo(Phase.SIGN) <= 0) ? 0
				: numeral.magnitude().toPlainString().length() + ((phase == Phase.POINT) ? 1 : 0);
		int leastDecimals = (phase == Phase.POINT) ? 1 : numeral.magnitude().scale();
		String best = null;
		for (int more = 0; isWithinReach(numeral, more) && (best == null || more < best.length()); more++) {
			BigDecimal value = null;
			int places = leastDecimals - 1;
			if (least(numeral, more, mostDecimals(numeral)) != null) {
				while (value == null) {
					value = least(numeral, more, ++places);
				}
				String rest = value.setScale(places).toPlainString().substring(written);
				best = (best == null || rest.length() < best.length()) ? rest : best;
			}
		}
		return best;
	}

	@Override
	public boolean equals(Object other) {
		return this == other || (other instanceof NumberRule rule && hash == rule.hash && shape.equals(rule.shape)
				&& allowsExponent == rule.allowsExponent && digitCap == rule.digitCap);
	}

	@Override
	public int hashCode() {
		return hash;
	}

	/**
	 * A viable numeral. Once its value cannot go wrong any more, it forgets the value.
	 */
	record Reading(NumberRule rule, Numeral numeral) {

		@Nullable Reading next(int b) {
			Numeral next = numeral.next(b, !rule.isFree);
			if (next == null || !rule.isViable(next)) {
				return null;
			}
			return (rule.freed != null && rule.isSettled(next)) ? new Reading(rule.freed, next.untracked())
					: new Reading(rule, next);
		}

		boolean canEnd() {
			return numeral.phase().isComplete() && (rule.isFree || rule.side(numeral).contains(numeral.magnitude()));
		}

		boolean isAtCap() {
			return numeral.run() == rule.capOf(numeral);
		}

		String shortestRest() {
			return State.reached((numeral.phase() == Phase.START) ? rule.shortest : rule.shortestFrom(numeral));
		}

	}

}

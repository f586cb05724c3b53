package dev.formwork.grammar;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.Objects;

import com.github.benmanes.caffeine.cache.Interner;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Numeral.LexerState;
import dev.formwork.schema.Bound;
import dev.formwork.schema.NumberSet;
import dev.formwork.schema.NumberShape;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * One alternative for a number. It decides whether a prefix is <em>viable</em>, which
 * means that it can still become a member of the shape.
 * <p>
 * A prefix stands for intervals: 12 may become anything in [12, 13), [120, 130), [1200,
 * 1300) and so on. If one of them holds a member, the prefix has a <em>plain</em>
 * completion, one without an exponent. For integers from 100 to 150, 12 is viable and 16
 * is not. Where there is no plain completion, an {@link ExponentSearch} looks for one
 * with an exponent.
 * <p>
 * Rules are interned, so that schemas with equal rules share cached masks.
 */
final class NumberRule {

	private static final int USUAL_DIGIT_CAP = 40;

	/**
	 * Up to this length, an ending writes 1000 and not 1e3, which many clients would not
	 * read into an integer. It covers every long.
	 */
	private static final int LONGEST_PLAIN_ENDING = 20;

	private static final Interner<NumberRule> INTERNED = Interner.newWeakInterner();

	static final NumberRule ANY = INTERNED.intern(new NumberRule(NumberShape.ANY, USUAL_DIGIT_CAP));

	static final NumberRule INTEGER = INTERNED.intern(new NumberRule(NumberShape.INTEGER, USUAL_DIGIT_CAP));

	private final NumberShape shape;

	private final NumberShape mirrored;

	/** For positive and for negative numerals; null for an integer. */
	private final @Nullable ExponentSearch exponents;

	private final @Nullable ExponentSearch mirroredExponents;

	private final int digitCap;

	private final int decimals;

	private final boolean isRange;

	/** Whether every numeral of the right syntax will do, whatever its value. */
	private final boolean acceptsAnyValue;

	/**
	 * The rule to switch to once no further digit can leave the bounds, since its masks
	 * are cached for all numbers alike. Null where an exponent could always leave them.
	 */
	private final @Nullable NumberRule unboundedRule;

	private final @Nullable String shortest;

	private final int hash;

	private NumberRule(NumberShape shape, int digitCap) {
		this.shape = shape;
		this.mirrored = shape.mirrored();
		this.exponents = shape.integer() ? null : new ExponentSearch(shape, digitCap);
		this.mirroredExponents = shape.integer() ? null : new ExponentSearch(mirrored, digitCap);
		this.digitCap = digitCap;
		this.decimals = shape.integer() ? 0 : shape.decimalsNeeded();
		this.isRange = isRange(shape);
		this.acceptsAnyValue = isRange && shape.lower() == null && shape.upper() == null;
		boolean canDropBounds = shape.integer() || (isZeroOrAbsent(shape.lower()) && isZeroOrAbsent(shape.upper()));
		this.unboundedRule = (acceptsAnyValue || !isRange || !canDropBounds) ? null
				: INTERNED.intern(new NumberRule(shape.integer() ? NumberShape.INTEGER : NumberShape.ANY, digitCap));
		this.hash = Objects.hash(shape, digitCap);
		String positive = shortestFrom(Numeral.START);
		String negative = (positive != null && positive.length() <= 2) ? null : shortestFrom(Numeral.MINUS);
		this.shortest = (negative != null && (positive == null || negative.length() + 1 < positive.length()))
				? "-" + negative : positive;
	}

	static NumberRule of(NumberShape shape) {
		if (shape.equals(NumberShape.ANY) || shape.equals(NumberShape.INTEGER)) {
			return shape.integer() ? INTEGER : ANY;
		}
		return INTERNED.intern(new NumberRule(shape,
				Math.max(USUAL_DIGIT_CAP, Math.max(shape.decimalsNeeded(), shape.wholeDigitsMentioned() + 2))));
	}

	/**
	 * This rule without some values. It keeps its cap on digits, or an item such as
	 * 1e-999 would let the next one run to a thousand digits. It is not interned, since
	 * no mask is cached for a number that is compared with others.
	 */
	NumberRule except(NumberSet values) {
		return new NumberRule(shape.and(NumberShape.except(values)), digitCap);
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

	/** Whether it has more values than an array could use up. */
	boolean isInexhaustible() {
		return shortest != null && shape.values() == null && (shape.lower() == null || shape.upper() == null);
	}

	int sizeInBytes() {
		return 300 + 160 * ((shape.values() != null) ? shape.values() : shape.barredValues()).size();
	}

	/** Null unless the schema lists the numbers. */
	@Nullable Collection<BigDecimal> listedValues() {
		return shape.values();
	}

	boolean hasOneValue() {
		return shape.values() != null && shape.values().size() == 1;
	}

	ViablePrefix start() {
		return new ViablePrefix(this, Numeral.START);
	}

	private NumberShape side(Numeral numeral) {
		return numeral.negative() ? mirrored : shape;
	}

	private int capOf(Numeral numeral) {
		return numeral.lexerState().isInExponent() ? Numeral.MAX_EXPONENT_DIGITS : digitCap;
	}

	private @Nullable ExponentSearch exponents(Numeral numeral) {
		return numeral.negative() ? mirroredExponents : exponents;
	}

	private boolean isViable(Numeral numeral) {
		LexerState lexerState = numeral.lexerState();
		if (numeral.run() > capOf(numeral)
				|| (shape.integer() && (lexerState == LexerState.POINT || lexerState == LexerState.E))) {
			return false;
		}
		ExponentSearch search = exponents(numeral);
		if (acceptsAnyValue || search == null || lexerState.isBeforeDigits()) {
			return acceptsAnyValue || hasPlainCompletion(numeral);
		}
		// Some exponent brings any digits into a range that holds a whole decade.
		boolean anyDigitsFit = isRange && search.spansADecade() && numeral.magnitude().signum() > 0;
		return (!lexerState.isInExponent() && (anyDigitsFit || hasPlainCompletion(numeral)))
				|| search.canComplete(numeral);
	}

	private boolean hasPlainCompletion(Numeral numeral) {
		for (int more = 0; isWithinReach(numeral, more); more++) {
			if (least(numeral, more, mostDecimals(numeral)) != null) {
				return true;
			}
		}
		return false;
	}

	/** Whether so many more digits may come before the point. */
	private boolean isWithinReach(Numeral numeral, int more) {
		LexerState lexerState = numeral.lexerState();
		if (more > 0 && lexerState != LexerState.WHOLE && !lexerState.isBeforeDigits()) {
			return false;
		}
		BigDecimal greatest = side(numeral).greatest();
		return numeral.run() + more <= digitCap
				&& (greatest == null || intervalStart(numeral, more).compareTo(greatest) <= 0);
	}

	private static BigDecimal intervalStart(Numeral numeral, int more) {
		return (numeral.lexerState().isBeforeDigits() && more > 1) ? BigDecimal.ONE.scaleByPowerOfTen(more - 1)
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
	private boolean staysWithinBounds(Numeral numeral) {
		NumberShape side = side(numeral);
		return numeral.lexerState() != LexerState.SIGN && side.contains(numeral.magnitude())
				&& (side.upper() == null || (numeral.lexerState() != LexerState.WHOLE
						&& intervalEnd(numeral, 0).compareTo(side.upper().value()) <= 0));
	}

	/** The fewest characters that complete a viable numeral, without a new sign. */
	private @Nullable String shortestFrom(Numeral numeral) {
		if (acceptsAnyValue) {
			return numeral.lexerState().isComplete() ? "" : "0";
		}
		String plain = numeral.lexerState().isInExponent() ? null : shortestPlainFrom(numeral);
		ExponentSearch search = exponents(numeral);
		boolean plainWillDo = (plain == null) ? numeral.lexerState().isBeforeDigits()
				: plain.isEmpty() || numeral.length() + plain.length() <= LONGEST_PLAIN_ENDING;
		String scaled = (search == null || plainWillDo) ? null : search.shortestRest(numeral);
		return (scaled != null && (plain == null || scaled.length() < plain.length())) ? scaled : plain;
	}

	private @Nullable String shortestPlainFrom(Numeral numeral) {
		LexerState lexerState = numeral.lexerState();
		int leastDecimals = (lexerState == LexerState.POINT) ? 1 : numeral.magnitude().scale();
		String best = null;
		for (int more = 0; isWithinReach(numeral, more) && (best == null || more < best.length()); more++) {
			BigDecimal value = null;
			int places = leastDecimals - 1;
			if (least(numeral, more, mostDecimals(numeral)) != null) {
				while (value == null) {
					value = least(numeral, more, ++places);
				}
				String rest = value.setScale(places).toPlainString().substring(numeral.length());
				best = (best == null || rest.length() < best.length()) ? rest : best;
			}
		}
		return best;
	}

	@Override
	public boolean equals(Object other) {
		return this == other || (other instanceof NumberRule rule && hash == rule.hash && shape.equals(rule.shape)
				&& digitCap == rule.digitCap);
	}

	@Override
	public int hashCode() {
		return hash;
	}

	/**
	 * A numeral that can still become a member. Prefixes are the keys of cached masks, so
	 * each drops the parts of its value that cannot affect what may follow.
	 */
	record ViablePrefix(NumberRule rule, Numeral numeral) {

		@Nullable ViablePrefix next(int b) {
			Numeral next = numeral.next(b, !rule.acceptsAnyValue);
			if (next == null || !rule.isViable(next)) {
				return null;
			}
			if (rule.unboundedRule != null && rule.staysWithinBounds(next)) {
				return new ViablePrefix(rule.unboundedRule, next.untracked());
			}
			ExponentSearch search = rule.exponents(next);
			return new ViablePrefix(rule, (rule.isRange && search != null)
					? next.withMagnitude(search.leastEquivalent(next.magnitude())) : next);
		}

		/** True only if every run of up to so many more digits is viable. */
		boolean takesAnyDigits(int count) {
			LexerState lexerState = numeral.lexerState();
			if ((lexerState != LexerState.WHOLE && lexerState != LexerState.FRACTION)
					|| numeral.run() + count > rule.digitCap || !rule.isRange) {
				return false;
			}
			if (rule.acceptsAnyValue) {
				return true;
			}
			ExponentSearch search = rule.exponents(numeral);
			if (search != null) {
				return search.spansADecade() && numeral.magnitude().signum() > 0;
			}
			NumberShape side = rule.side(numeral);
			return side.contains(numeral.magnitude())
					&& side.contains(intervalEnd(numeral, count).subtract(BigDecimal.ONE));
		}

		/** True only if no digit may come next. */
		boolean takesNoDigit() {
			return rule.shape.integer() && numeral.lexerState() == LexerState.WHOLE && !rule.isWithinReach(numeral, 1);
		}

		boolean canEnd() {
			if (rule.acceptsAnyValue || !numeral.lexerState().isComplete()) {
				return numeral.lexerState().isComplete();
			}
			return numeral.lexerState().isInExponent() ? requireLive(rule.exponents(numeral)).accepts(numeral)
					: rule.side(numeral).contains(numeral.magnitude());
		}

		boolean needsExponent() {
			return !rule.acceptsAnyValue && !numeral.lexerState().isInExponent() && !rule.hasPlainCompletion(numeral);
		}

		boolean isAtCap() {
			return numeral.run() == rule.capOf(numeral);
		}

		String shortestRest() {
			return requireLive((numeral.lexerState() == LexerState.START) ? rule.shortest : rule.shortestFrom(numeral));
		}

	}

}

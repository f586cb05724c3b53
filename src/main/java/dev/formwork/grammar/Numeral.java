package dev.formwork.grammar;

import java.math.BigDecimal;

import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The beginning of a JSON number: the lexer's state, and the value so far. It knows no
 * schema.
 *
 * @param run how many digits the part that is being written has
 * @param magnitude the value of the digits before any exponent, with as many decimals as
 * were written
 * @param exponent the exponent's digits so far, without their sign
 */
record Numeral(LexerState lexerState, boolean negative, int run, BigDecimal magnitude, boolean negativeExponent,
		int exponent) {

	static final Numeral START = untracked(LexerState.START, 0);

	static final Numeral MINUS = new Numeral(LexerState.SIGN, true, 0, BigDecimal.ZERO, false, 0);

	/**
	 * Enough for every double. Parsers read a greater power as infinity or zero, or
	 * refuse it, and exact arithmetic on it can take any time.
	 */
	static final int MAX_EXPONENT_DIGITS = 3;

	/**
	 * @param tracked false to leave signs and digits out, so that more numerals are equal
	 */
	@Nullable Numeral next(int b, boolean tracked) {
		LexerState next = lexerState.next(b);
		if (next == null) {
			return null;
		}
		int longer = !Bytes.isDigit(b) ? 0 : run + 1;
		if (!tracked) {
			return untracked(next, longer);
		}
		BigDecimal value = switch (next) {
			case WHOLE -> magnitude.multiply(BigDecimal.TEN).add(BigDecimal.valueOf(b - '0'));
			case FRACTION -> magnitude.add(BigDecimal.valueOf(b - '0', longer));
			default -> magnitude;
		};
		return new Numeral(next, negative || next == LexerState.SIGN, longer, value,
				negativeExponent || (next == LexerState.E_SIGN && b == '-'),
				(next == LexerState.EXPONENT) ? 10 * exponent + b - '0' : 0);
	}

	Numeral untracked() {
		return untracked(lexerState, run);
	}

	private static Numeral untracked(LexerState lexerState, int run) {
		return new Numeral(lexerState, false, run, BigDecimal.ZERO, false, 0);
	}

	Numeral withMagnitude(BigDecimal other) {
		return new Numeral(lexerState, negative, run, other, negativeExponent, exponent);
	}

	/** How many characters there are, without the sign. Not for use in the exponent. */
	int length() {
		return lexerState.isBeforeDigits() ? 0
				: magnitude.toPlainString().length() + ((lexerState == LexerState.POINT) ? 1 : 0);
	}

	enum LexerState {

		START, SIGN, ZERO, WHOLE, POINT, FRACTION, E, E_SIGN, EXPONENT;

		boolean isComplete() {
			return this == ZERO || this == WHOLE || this == FRACTION || this == EXPONENT;
		}

		boolean isBeforeDigits() {
			return this == START || this == SIGN;
		}

		boolean isInExponent() {
			return compareTo(E) >= 0;
		}

		private @Nullable LexerState next(int b) {
			if (Bytes.isDigit(b)) {
				return switch (this) {
					case START, SIGN -> (b == '0') ? ZERO : WHOLE;
					case ZERO -> null;
					case WHOLE -> WHOLE;
					case POINT, FRACTION -> FRACTION;
					case E, E_SIGN, EXPONENT -> EXPONENT;
				};
			}
			return switch (b) {
				case '-' -> (this == START) ? SIGN : (this == E) ? E_SIGN : null;
				case '+' -> (this == E) ? E_SIGN : null;
				case '.' -> (this == ZERO || this == WHOLE) ? POINT : null;
				case 'e', 'E' -> (isComplete() && this != EXPONENT) ? E : null;
				default -> null;
			};
		}

	}

}

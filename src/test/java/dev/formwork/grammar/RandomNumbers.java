package dev.formwork.grammar;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Draws a schema of numeric keywords alone, and numbers that lie on or near its
 * constants, at magnitudes from everyday ones to those of physics.
 */
final class RandomNumbers {

	private static final List<String> BOUNDS = List.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum");

	private final Random random;

	private final int power;

	private final List<BigDecimal> constants = new ArrayList<>(List.of(BigDecimal.ZERO));

	RandomNumbers(Random random) {
		this.random = random;
		this.power = (random.nextInt(4) == 0) ? random.nextInt(-25, 25) : random.nextInt(-2, 2);
	}

	static String withExponent(BigDecimal number, Random random) {
		int exponent = number.precision() - number.scale() - 1 + random.nextInt(-3, 4);
		return number.scaleByPowerOfTen(-exponent).stripTrailingZeros().toPlainString()
				+ (random.nextBoolean() ? "e" : "E") + ((exponent < 0) ? "-" : random.nextBoolean() ? "+" : "")
				+ (random.nextBoolean() ? "0" : "") + Math.abs(exponent);
	}

	String schema() {
		return "{\"type\":\"number\"," + keywords(2) + "}";
	}

	private String keywords(int depth) {
		List<String> names = new ArrayList<>(BOUNDS);
		names.addAll((depth > 0) ? List.of("multipleOf", "enum", "not", "oneOf") : List.of("multipleOf", "enum"));
		Collections.shuffle(names, random);
		return names.subList(0, random.nextInt(1, 4)).stream().map((name) -> "\"" + name + "\":" + switch (name) {
			case "multipleOf" -> constant(false);
			case "enum" -> Stream.generate(() -> constant(true)).limit(random.nextInt(1, 5)).distinct().toList();
			case "not" -> "{" + keywords(depth - 1) + "}";
			case "oneOf" -> "[{" + keywords(0) + "},{" + keywords(0) + "}]";
			default -> (random.nextInt(5) == 0) ? 0 : constant(true);
		}).collect(Collectors.joining(","));
	}

	private BigDecimal constant(boolean signed) {
		int digits = random.nextInt(1, Math.powExact(10, random.nextInt(1, 4)));
		BigDecimal constant = BigDecimal.valueOf((signed && random.nextInt(4) == 0) ? -digits : digits)
			.scaleByPowerOfTen(power + random.nextInt(-2, 2));
		constants.add(constant);
		return constant;
	}

	String number() {
		BigDecimal near = constants.get(random.nextInt(constants.size()));
		BigDecimal number = switch (random.nextInt(5)) {
			case 0 -> near.scaleByPowerOfTen(random.nextInt(-3, 4));
			case 1 -> near.multiply(BigDecimal.valueOf(random.nextInt(-12, 13)));
			case 2 -> near.add(BigDecimal.valueOf(random.nextInt(-1, 2), random.nextInt(6) - power));
			default -> near;
		};
		return (random.nextInt(5) == 0) ? number.toPlainString() : withExponent(number, random);
	}

}

package dev.formwork.schema;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

import dev.formwork.automaton.WorkBudget;

/**
 * A set of JSON values, as a union of alternatives for each type. A <em>shape</em> is one
 * such alternative, with no combinator in it: "an integer from 1 to 9", say. Alternatives
 * may overlap.
 *
 * @param literals which of {@link #NULL}, {@link #TRUE} and {@link #FALSE} belong
 */
public record Shapes(int literals, List<NumberShape> numbers, List<StringShape> strings, List<ArrayShape> arrays,
		List<ObjectShape> objects) {

	public static final int NULL = 1;

	public static final int TRUE = 2;

	public static final int FALSE = 4;

	static final Shapes ALL = new Shapes(NULL | TRUE | FALSE, List.of(NumberShape.ANY), List.of(StringShape.ANY),
			List.of(ArrayShape.ANY), List.of(ObjectShape.ANY));

	static final Shapes NONE = new Shapes(0, List.of(), List.of(), List.of(), List.of());

	static Shapes ofTypes(Set<JsonType> types) {
		return new Shapes(
				(types.contains(JsonType.NULL) ? NULL : 0) | (types.contains(JsonType.BOOLEAN) ? TRUE | FALSE : 0),
				types.contains(JsonType.NUMBER) ? ALL.numbers
						: types.contains(JsonType.INTEGER) ? List.of(NumberShape.INTEGER) : List.of(),
				types.contains(JsonType.STRING) ? ALL.strings : List.of(),
				types.contains(JsonType.ARRAY) ? ALL.arrays : List.of(),
				types.contains(JsonType.OBJECT) ? ALL.objects : List.of());
	}

	/** These scalars if {@code wanted}, else every other value. */
	static Shapes ofScalars(List<Object> scalars, boolean wanted) {
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * scalars.size());
		int literals = 0;
		Set<BigDecimal> numbers = new LinkedHashSet<>();
		Set<String> words = new LinkedHashSet<>();
		for (Object scalar : scalars) {
			switch (scalar) {
				case BigDecimal number -> numbers.add(number);
				case String word -> words.add(word);
				default -> literals |= literalOf(scalar);
			}
		}
		if (!wanted) {
			return new Shapes(ALL.literals & ~literals, List.of(NumberShape.except(numbers)),
					List.of(StringShape.except(words)), ALL.arrays, ALL.objects);
		}
		return new Shapes(literals, numbers.isEmpty() ? List.of() : List.of(NumberShape.of(numbers, false)),
				words.isEmpty() ? List.of() : List.of(StringShape.of(words)), List.of(), List.of());
	}

	/** The bit of a null or a boolean from {@link JsonValues}. */
	public static int literalOf(Object value) {
		return (value instanceof Boolean truth) ? (truth ? TRUE : FALSE) : NULL;
	}

	static Shapes union(Collection<Shapes> parts) {
		int literals = 0;
		DistinctValues<NumberShape> numbers = new DistinctValues<>(Shapes::weightOf);
		DistinctValues<StringShape> strings = new DistinctValues<>(Shapes::weightOf);
		DistinctValues<ArrayShape> arrays = new DistinctValues<>(Shapes::weightOf);
		DistinctValues<ObjectShape> objects = new DistinctValues<>(Shapes::weightOf);
		Set<String> words = new LinkedHashSet<>();
		List<BigDecimal> decimals = new ArrayList<>();
		List<BigDecimal> integers = new ArrayList<>();
		for (Shapes part : parts) {
			literals |= part.literals;
			for (NumberShape shape : part.numbers) {
				if (shape.values() == null) {
					numbers.add(shape);
				}
				else {
					WorkBudget.charge(2L * shape.values().size());
					(shape.integer() ? integers : decimals).addAll(shape.values());
				}
			}
			for (StringShape shape : part.strings) {
				if (shape.words() == null || !shape.certain().acceptsAnything() || shape.verbatim() != null) {
					strings.add(shape);
				}
				else {
					WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * shape.words().size());
					words.addAll(shape.words());
				}
			}
			part.arrays.forEach(arrays::add);
			part.objects.forEach(objects::add);
		}
		if (!words.isEmpty()) {
			strings.add(StringShape.of(words));
		}
		if (!decimals.isEmpty()) {
			numbers.add(NumberShape.of(decimals, false));
		}
		if (!integers.isEmpty()) {
			numbers.add(NumberShape.of(integers, true));
		}
		return new Shapes(literals, absorbed(numbers, ALL.numbers), absorbed(strings, ALL.strings),
				absorbed(arrays, ALL.arrays), absorbed(objects, ALL.objects));
	}

	private static <T> List<T> absorbed(DistinctValues<T> alternatives, List<T> everything) {
		List<T> values = alternatives.values();
		return values.contains(everything.getFirst()) ? everything : List.copyOf(values);
	}

	/** How many entries an alternative's sets and lists have: the cost of hashing it. */
	static long weightOf(Object shape) {
		return switch (shape) {
			case NumberShape number -> (long) number.barredSteps().size()
					+ Objects.requireNonNullElse(number.values(), number.barredValues()).size();
			case StringShape string -> Objects.requireNonNullElse(string.words(), string.barredWords()).size();
			case ArrayShape array -> (long) array.prefix().size() + array.quotas().size();
			case ObjectShape object -> (long) object.members().named().size() + object.members().others().size()
					+ object.implied().size() + object.breaches().size();
			default -> throw new IllegalArgumentException("Not a shape: " + shape);
		};
	}

	Shapes with(NumberShape... alternatives) {
		return new Shapes(literals, List.of(alternatives), strings, arrays, objects);
	}

	Shapes withStrings(List<StringShape> alternatives) {
		return new Shapes(literals, numbers, alternatives, arrays, objects);
	}

	Shapes withArrays(List<ArrayShape> alternatives) {
		return new Shapes(literals, numbers, strings, alternatives, objects);
	}

	Shapes withObjects(List<ObjectShape> alternatives) {
		return new Shapes(literals, numbers, strings, arrays, alternatives);
	}

	Shapes with(StringShape shape) {
		return withStrings(List.of(shape));
	}

	Shapes with(ArrayShape shape) {
		return withArrays(List.of(shape));
	}

	Shapes with(ObjectShape shape) {
		return withObjects(List.of(shape));
	}

	/** These literals, and the alternatives that pass the test. */
	Shapes filter(int keptLiterals, Predicate<Object> test) {
		return new Shapes(literals & keptLiterals, filter(numbers, test), filter(strings, test), filter(arrays, test),
				filter(objects, test));
	}

	private static <T> List<T> filter(List<T> alternatives, Predicate<Object> test) {
		if (alternatives.size() <= 1) {
			return (alternatives.isEmpty() || test.test(alternatives.getFirst())) ? alternatives : List.of();
		}
		return alternatives.stream().filter(test).toList();
	}

	/** False where a costly keyword concerns only a type that is absent here. */
	boolean isAffectedBy(Assertion assertion) {
		return switch (assertion) {
			case Assertion.Pattern _, Assertion.Format _ -> !strings.isEmpty();
			case Assertion.PatternProperties _, Assertion.AdditionalProperties _, Assertion.PropertyNames _ ->
				!objects.isEmpty();
			default -> true;
		};
	}

	/** Whether no type has more than one alternative. */
	boolean hasNoUnion() {
		return numbers.size() <= 1 && strings.size() <= 1 && arrays.size() <= 1 && objects.size() <= 1;
	}

	int size() {
		return Integer.bitCount(literals) + numbers.size() + strings.size() + arrays.size() + objects.size();
	}

	public boolean isEmpty() {
		return size() == 0;
	}

}

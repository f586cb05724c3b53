package dev.formwork.schema;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * Intersects two unions of shapes, type by type, by intersecting each pair of their
 * alternatives. It drops the pairs that it can show to be empty, and gives up when too
 * many remain.
 */
final class Intersection {

	/** The matcher follows every live alternative, so each one slows every token. */
	private static final int MAX_ALTERNATIVES = 1500;

	private final Nodes nodes;

	private final WorkBudget budget;

	private final Emptiness emptiness;

	Intersection(Nodes nodes, Emptiness emptiness, WorkBudget budget) {
		this.nodes = nodes;
		this.emptiness = emptiness;
		this.budget = budget;
	}

	/**
	 * @throws BeyondReachException if there would be too many alternatives
	 */
	Shapes and(Shapes a, Shapes b) {
		return and(a, b, false);
	}

	/** As {@link #and}, but also tries to prove a single alternative empty. */
	Shapes andPruned(Shapes a, Shapes b) {
		return and(a, b, true);
	}

	private Shapes and(Shapes a, Shapes b, boolean alwaysPrune) {
		boolean pruneArrays = alwaysPrune || a.arrays().size() * b.arrays().size() > 1;
		boolean pruneObjects = alwaysPrune || a.objects().size() * b.objects().size() > 1;
		return new Shapes(a.literals() & b.literals(),
				product(a.numbers(), b.numbers(), Shapes.ALL.numbers(), this::and, NumberShape::isEmpty),
				product(a.strings(), b.strings(), Shapes.ALL.strings(), (x, y) -> x.and(y, budget),
						StringShape::isEmpty),
				product(a.arrays(), b.arrays(), Shapes.ALL.arrays(), this::and,
						pruneArrays ? emptiness::isProvedEmpty : ArrayShape::contradictsItself),
				product(a.objects(), b.objects(), Shapes.ALL.objects(), this::and,
						pruneObjects ? emptiness::isProvedEmpty : ObjectShape::contradictsItself));
	}

	private NumberShape and(NumberShape a, NumberShape b) {
		budget.spend(stepsFor(a) + stepsFor(b));
		return a.and(b);
	}

	/**
	 * Includes the test for emptiness that follows, which divides by each barred step.
	 */
	private static long stepsFor(NumberShape shape) {
		return 40L + 100L * shape.barredSteps().size()
				+ 5L * ((shape.values() != null) ? shape.values() : shape.barredValues()).size();
	}

	private ArrayShape and(ArrayShape a, ArrayShape b) {
		budget.spend(30L + 2L * Math.max(a.prefix().size(), b.prefix().size()));
		return a.and(b, nodes);
	}

	private ObjectShape and(ObjectShape a, ObjectShape b) {
		long names = a.members().named().size() + (long) b.members().named().size();
		budget.spend(40 + names);
		return a.and(b, nodes);
	}

	@SuppressWarnings("ReferenceEquality")
	private <T> List<T> product(List<T> a, List<T> b, List<T> everything, BinaryOperator<T> and, Predicate<T> isEmpty) {
		if (a.isEmpty() || b == everything) {
			return a;
		}
		if (b.isEmpty() || (a == everything && b.size() > 1)) {
			return b;
		}
		if (a.size() == 1 && b.size() == 1) {
			T both = (a == everything) ? b.getFirst() : and.apply(a.getFirst(), b.getFirst());
			return isEmpty.test(both) ? List.of() : List.of(both);
		}
		DistinctValues<T> products = new DistinctValues<>(Shapes::weightOf);
		for (T left : a) {
			for (T right : b) {
				T both = and.apply(left, right);
				if (!isEmpty.test(both) && products.add(both)
						&& products.values().size() > Math.max(MAX_ALTERNATIVES, Math.max(a.size(), b.size()))) {
					throw tooMany();
				}
			}
		}
		return products.values();
	}

	/** The union of cases that came of splitting {@code context}. */
	Shapes unionOfCases(Shapes context, List<Shapes> cases) {
		List<Shapes> present = cases.stream().filter((part) -> !part.isEmpty()).toList();
		if (present.size() <= 1) {
			return present.isEmpty() ? Shapes.NONE : present.getFirst();
		}
		int largest = Math.max(context.size(), cases.size());
		for (Shapes part : present) {
			largest = Math.max(largest, part.size());
			budget.spend(5L * part.size());
			part.objects().forEach((shape) -> budget.spend(shape.members().named().size()));
		}
		Shapes union = Shapes.union(present);
		if (union.size() > Math.max(MAX_ALTERNATIVES, largest)) {
			throw tooMany();
		}
		return union;
	}

	private static BeyondReachException tooMany() {
		return new BeyondReachException("it splits into more than " + MAX_ALTERNATIVES + " cases");
	}

	/**
	 * Divides the alternatives of {@code context} into those that provably share no value
	 * with {@code other}, and those that may.
	 */
	Division divide(Shapes context, Shapes other) {
		budget.spend(8L * context.size() + other.size());
		Shapes overlapping = context.filter(other.literals(), (shape) -> overlaps(shape, other));
		if (overlapping.isEmpty()) {
			return new Division(context, overlapping);
		}
		Set<Object> kept = Collections.newSetFromMap(new IdentityHashMap<>());
		overlapping.filter(0, kept::add);
		return new Division(context.filter(~other.literals(), (shape) -> !kept.contains(shape)), overlapping);
	}

	private boolean overlaps(Object shape, Shapes other) {
		return switch (shape) {
			case NumberShape number ->
				any(other.numbers(), (b) -> !areDisjoint(number.values(), b.values()) && !and(number, b).isEmpty());
			case StringShape string ->
				any(other.strings(), (b) -> !areDisjoint(string.words(), b.words()) && overlaps(string, b));
			case ArrayShape array -> any(other.arrays(), (b) -> !emptiness.isProvedEmpty(and(array, b)));
			case ObjectShape object -> any(other.objects(), (b) -> overlaps(object, b));
			default -> throw new IllegalArgumentException("Not a shape: " + shape);
		};
	}

	private boolean overlaps(StringShape a, StringShape b) {
		try {
			return !a.and(b, budget).isEmpty();
		}
		catch (BeyondReachException unknown) {
			return true;
		}
	}

	/**
	 * Tries the required keys first, since a discriminator decides the question without
	 * building the intersection.
	 */
	private boolean overlaps(ObjectShape a, ObjectShape b) {
		for (Set<String> required : List.of(a.required(), b.required())) {
			for (String key : required) {
				budget.spend(10);
				if (emptiness
					.isProvedEmpty(nodes.and(a.members().valueFor(key, nodes), b.members().valueFor(key, nodes)))) {
					return false;
				}
			}
		}
		return !emptiness.isProvedEmpty(and(a, b));
	}

	private static boolean areDisjoint(@Nullable Set<?> a, @Nullable Set<?> b) {
		if (a == null || b == null) {
			return false;
		}
		WorkBudget.charge(Math.min(a.size(), b.size()));
		return (a.size() < b.size()) ? Collections.disjoint(b, a) : Collections.disjoint(a, b);
	}

	private <T> boolean any(List<T> alternatives, Predicate<T> test) {
		for (T alternative : alternatives) {
			budget.spend(1);
			if (test.test(alternative)) {
				return true;
			}
		}
		return false;
	}

	record Division(Shapes disjoint, Shapes overlapping) {
	}

}

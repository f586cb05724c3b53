package dev.formwork.template;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.template.Value.Items;
import org.jspecify.annotations.Nullable;

/** Python's rules for the truth, equality, order and items of a value. */
final class Values {

	private Values() {
	}

	/** Copies input into the template's own types, so that it can reach nothing else. */
	static Object fromJava(@Nullable Object input) {
		RenderBudget.enter();
		Object value = switch (input) {
			case null -> Value.NONE;
			case Text _, Boolean _, Long _, Double _ -> input;
			case CharSequence string -> Text.plain(string.toString());
			case Integer _, Short _, Byte _ -> Long.valueOf(((Number) input).longValue());
			case BigInteger big -> (big.bitLength() < Long.SIZE) ? (Object) big.longValue() : big;
			case Float _, BigDecimal _ -> Double.valueOf(input.toString());
			case Collection<?> collection -> {
				List<Object> items = new ArrayList<>();
				for (Object item : collection) {
					items.add(fromJava(item));
				}
				yield Items.of(items);
			}
			case Map<?, ?> map -> {
				Map<Object, Object> copy = new LinkedHashMap<>();
				for (Map.Entry<?, ?> entry : map.entrySet()) {
					copy.put(key(fromJava(entry.getKey())), fromJava(entry.getValue()));
				}
				yield copy;
			}
			default -> throw new TemplateException("A template cannot be given a " + input.getClass().getName());
		};
		RenderBudget.leave();
		return value;
	}

	/**
	 * Only scalars can be keys, since hashing a container would be work outside the
	 * budget.
	 */
	static Object key(Object value) {
		return switch (value) {
			case Text text -> {
				RenderBudget.spendOnCharacters(text.length());
				yield text;
			}
			case Number _, Boolean _, Value.None _, Value.Undefined _ -> value;
			default -> throw mismatch("a key", value);
		};
	}

	static boolean isTrue(Object value) {
		return switch (value) {
			case Boolean flag -> flag;
			case Value.None _, Value.Undefined _ -> false;
			case Text text -> text.length() > 0;
			case Number number -> number.doubleValue() != 0;
			case Items items -> items.kind() == Items.Kind.GENERATOR || !items.list().isEmpty();
			case Map<?, ?> map -> !map.isEmpty();
			default -> true;
		};
	}

	static boolean isNumber(Object value) {
		return value instanceof Number || value instanceof Boolean;
	}

	static boolean isWhole(Object value) {
		return value instanceof Long || value instanceof Boolean;
	}

	static long integer(Object value) {
		return switch (value) {
			case Long whole -> whole;
			case Boolean flag -> flag ? 1 : 0;
			default -> throw mismatch("an integer", value);
		};
	}

	static double real(Object value) {
		return (value instanceof Number number) ? number.doubleValue() : (double) integer(value);
	}

	static Text text(Object value) {
		if (value instanceof Text text) {
			return text;
		}
		throw mismatch("a string", value);
	}

	static Map<?, ?> mapping(Object value) {
		if (value instanceof Map<?, ?> map) {
			RenderBudget.spendOnItems(map.size());
			return map;
		}
		throw mismatch("a mapping", value);
	}

	static List<Object> iterate(Object value) {
		return switch (value) {
			case Items items -> items.list();
			case Value.Undefined _ -> List.of();
			case Map<?, ?> _ -> List.copyOf(mapping(value).keySet());
			case Text text -> Strings.characters(text);
			default -> throw mismatch("something to iterate over", value);
		};
	}

	static List<Items> entries(Object mapping) {
		return mapping(mapping).entrySet()
			.stream()
			.map((entry) -> Items.pair(entry.getKey(), entry.getValue()))
			.toList();
	}

	static long length(Object value) {
		return (value instanceof Text text) ? Strings.length(text) : iterate(value).size();
	}

	static boolean equal(Object left, Object right) {
		RenderBudget.enter();
		boolean equal = switch (left) {
			case Text a -> right instanceof Text b && a.length() == b.length() && key(a).equals(b);
			case Number _, Boolean _ -> isNumber(right) && compare(left, right) == 0;
			case Value.Undefined _ -> right instanceof Value.Undefined;
			case Items a -> right instanceof Items b && a.kind() == b.kind() && a.list().size() == b.list().size()
					&& firstDifference(a.list(), b.list()) == a.list().size();
			case Map<?, ?> a -> right instanceof Map<?, ?> b && a.size() == b.size() && includes(a, b);
			default -> Predicates.isSame(left, right);
		};
		RenderBudget.leave();
		return equal;
	}

	private static boolean includes(Map<?, ?> whole, Map<?, ?> part) {
		for (Map.Entry<?, ?> entry : part.entrySet()) {
			Object value = whole.get(key(entry.getKey()));
			if (value == null || !equal(value, entry.getValue())) {
				return false;
			}
		}
		return true;
	}

	private static int firstDifference(List<Object> left, List<Object> right) {
		int index = 0;
		while (index < left.size() && index < right.size() && equal(left.get(index), right.get(index))) {
			index++;
		}
		return index;
	}

	static int compare(Object left, Object right) {
		RenderBudget.enter();
		int order = order(left, right);
		RenderBudget.leave();
		return order;
	}

	private static int order(Object left, Object right) {
		if (isWhole(left) && isWhole(right)) {
			return Long.compare(integer(left), integer(right));
		}
		if (isNumber(left) && isNumber(right)) {
			// Adding zero turns -0.0 into 0.0, which Double.compare would tell apart.
			int rounded = Double.compare(real(left) + 0.0, real(right) + 0.0);
			// A sort needs one order, and integers that round to one double still differ.
			return (rounded == 0 && Double.isFinite(real(left))) ? exact(left).compareTo(exact(right)) : rounded;
		}
		if (left instanceof Text a && right instanceof Text b) {
			RenderBudget.spendOnCharacters((long) a.length() + b.length());
			return Arrays.compare(a.toString().codePoints().toArray(), b.toString().codePoints().toArray());
		}
		if (left instanceof Items(var _, List<Object> a) && right instanceof Items(var _, List<Object> b)) {
			int index = firstDifference(a, b);
			return (index < a.size() && index < b.size()) ? compare(a.get(index), b.get(index))
					: Integer.compare(a.size(), b.size());
		}
		throw new TemplateException("Cannot compare %s with %s".formatted(typeName(left), typeName(right)));
	}

	private static BigDecimal exact(Object number) {
		RenderBudget.spendOnItems(4);
		return switch (number) {
			case Double real -> new BigDecimal(real);
			case BigInteger big -> new BigDecimal(big);
			default -> BigDecimal.valueOf(integer(number));
		};
	}

	static boolean contains(Object container, Object value) {
		return switch (container) {
			case Text text -> Strings.indexOf(text, text(value), 0) >= 0;
			case Map<?, ?> map -> map.containsKey(key(value));
			default -> iterate(container).stream().anyMatch((item) -> equal(item, value));
		};
	}

	static TemplateException mismatch(String expected, Object found) {
		return (found instanceof Value.Undefined undefined) ? undefined.error()
				: new TemplateException("Expected %s but found %s".formatted(expected, typeName(found)));
	}

	static String typeName(Object value) {
		return switch (value) {
			case Text _ -> "a string";
			case Boolean _ -> "a boolean";
			case Number _ -> "a number";
			case Map<?, ?> _ -> "a mapping";
			case Items _ -> "a list";
			case Value.None _ -> "none";
			case Value.Undefined undefined -> "the undefined '" + undefined.name() + "'";
			case Value.Function _ -> "a function";
			default -> "an object";
		};
	}

}

package dev.formwork.template;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import dev.formwork.template.Value.Items;

/** Jinja's filters of lists and mappings. */
final class SequenceFilters {

	private SequenceFilters() {
	}

	static Object apply(String name, Object value, CallArguments arguments) {
		return switch (name) {
			case "length", "count" -> Values.length(value);
			case "list" -> Items.of(Values.iterate(value));
			case "first" -> orUndefined(Values.iterate(value).stream().findFirst(), name);
			case "last" -> orUndefined(Values.iterate(value).reversed().stream().findFirst(), name);
			case "reverse" -> (value instanceof Text text) ? Strings.reverse(text)
					: generator(Values.iterate(value).reversed().stream());
			case "items" ->
				generator((value instanceof Value.Undefined) ? Stream.of() : Values.entries(value).stream());
			case "join" -> Strings.join(Printer.print(arguments.get(0, "d", Text.EMPTY)),
					each(value).map(getter(arguments.optional(1, "attribute"))).toList());
			case "sum" -> each(value).map(getter(arguments.optional(0, "attribute")))
				.reduce(arguments.get(1, "start", 0L), (sum, item) -> Operators.apply("+", sum, item));
			case "min", "max" -> orUndefined(each(value).min(
					order(arguments.optional(1, "attribute"), arguments.flag(0, "case_sensitive"), name.equals("max"))),
					name);
			case "sort" -> Items.of(
					each(value)
						.sorted(order(arguments.optional(2, "attribute"), arguments.flag(1, "case_sensitive"),
								arguments.flag(0, "reverse")))
						.toList());
			case "dictsort" -> Items.of(Values.entries(value)
				.stream()
				.sorted(order(Values.equal(arguments.optional(1, "by"), Text.plain("value")) ? 1L : 0L,
						arguments.flag(0, "case_sensitive"), arguments.flag(2, "reverse")))
				.toList());
			case "unique" ->
				unique(value, key(arguments.optional(1, "attribute"), arguments.flag(0, "case_sensitive")));
			case "map" -> generator(eachIfAny(value).map((item) -> map(item, arguments)));
			case "select", "reject" -> select(value, Value.NONE, arguments, name.equals("select"));
			case "selectattr", "rejectattr" ->
				select(value, arguments.required(0, "attribute"), arguments.after(1), name.equals("selectattr"));
			default -> throw new TemplateException("There is no filter named '" + name + "'");
		};
	}

	private static Object map(Object item, CallArguments arguments) {
		if (!arguments.positional().isEmpty()) {
			RenderBudget.enter();
			Object mapped = Filters.apply(arguments.text(0, "name").toString(), item, arguments.after(1));
			RenderBudget.leave();
			return mapped;
		}
		Object member = getter(arguments.required(0, "attribute")).apply(item);
		Object otherwise = arguments.optional(0, "default");
		return (member instanceof Value.Undefined && !(otherwise instanceof Value.None)) ? otherwise : member;
	}

	private static Items select(Object value, Object attribute, CallArguments test, boolean wanted) {
		UnaryOperator<Object> getter = getter(attribute);
		return generator(eachIfAny(value)
			.filter((item) -> wanted == (test.positional().isEmpty() ? Values.isTrue(getter.apply(item))
					: Predicates.test(test.text(0, "test").toString(), getter.apply(item), test.after(1)))));
	}

	private static Items unique(Object value, UnaryOperator<Object> key) {
		Set<Object> seen = new HashSet<>();
		return generator(each(value).filter((item) -> seen.add(Values.key(key.apply(item)))));
	}

	private static Comparator<Object> order(Object attribute, boolean caseSensitive, boolean descending) {
		Comparator<Object> ascending = Comparator.comparing(key(attribute, caseSensitive), Values::compare);
		return descending ? ascending.reversed() : ascending;
	}

	private static UnaryOperator<Object> key(Object attribute, boolean caseSensitive) {
		UnaryOperator<Object> getter = getter(attribute);
		return (item) -> {
			Object key = getter.apply(item);
			return (!caseSensitive && key instanceof Text text) ? Strings.lower(text) : key;
		};
	}

	/** Follows a path such as {@code function.name}; none stands for the item itself. */
	private static UnaryOperator<Object> getter(Object attribute) {
		if (!(attribute instanceof Text path)) {
			return (item) -> (attribute instanceof Value.None) ? item : Members.item(item, attribute);
		}
		RenderBudget.spendOnItems(path.length());
		List<Object> keys = Stream.of(path.toString().split("\\.", -1))
			.<Object>map((key) -> key.matches("\\d{1,9}") ? Long.valueOf(key) : Text.plain(key))
			.toList();
		return (item) -> {
			RenderBudget.spendOnItems(keys.size());
			return keys.stream().reduce(item, Members::item);
		};
	}

	private static Stream<Object> each(Object value) {
		List<Object> items = Values.iterate(value);
		RenderBudget.spendOnItems(items.size());
		return items.stream();
	}

	/** {@code map} and {@code select} take any false value, none too, as empty. */
	private static Stream<Object> eachIfAny(Object value) {
		return Values.isTrue(value) ? each(value) : Stream.of();
	}

	private static Items generator(Stream<?> items) {
		return Items.of(Items.Kind.GENERATOR, items.toList());
	}

	private static Object orUndefined(Optional<Object> item, String name) {
		return item.orElseGet(() -> new Value.Undefined(name));
	}

}

package dev.formwork.template;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import dev.formwork.template.Value.Items;
import org.jspecify.annotations.Nullable;

/**
 * Looks up attributes, items and slices, as in {@code a.b}, {@code a[b]} and {@code
 * a[1:]}. A template can reach only the members that are listed here and in
 * {@link Strings}, and none of them changes its owner.
 */
final class Members {

	private Members() {
	}

	/**
	 * As in Jinja, {@code schema.items} is the method and {@code schema['items']} the
	 * key.
	 */
	static Object attribute(Object owner, String name) {
		Object value = builtIn(owner, name);
		value = (value != null) ? value : lookUp(owner, Text.plain(name));
		return (value != null) ? value : new Value.Undefined(name);
	}

	static Object item(Object owner, Object key) {
		Object value = lookUp(owner, key);
		value = (value == null && key instanceof Text name) ? builtIn(owner, name.toString()) : value;
		return (value != null) ? value : new Value.Undefined((key instanceof Text) ? key.toString() : "item");
	}

	private static @Nullable Object lookUp(Object owner, Object key) {
		boolean plainKey = key instanceof Text || Values.isNumber(key) || key instanceof Value.None;
		return switch (owner) {
			case Value.Undefined undefined -> throw undefined.error();
			case Map<?, ?> map when plainKey -> map.get(Values.key(key));
			case Value.Namespace namespace -> lookUp(namespace.attributes(), key);
			case Items items when Values.isWhole(key) -> at(items.list(), Values.integer(key));
			case Text text when Values.isWhole(key) -> {
				long index = Values.integer(key);
				Object character = slice(text, key, (index == -1) ? Value.NONE : (Object) (index + 1), Value.NONE);
				yield Values.isTrue(character) ? character : null;
			}
			default -> null;
		};
	}

	private static @Nullable Object at(List<Object> list, long index) {
		long position = (index < 0) ? index + list.size() : index;
		return (position >= 0 && position < list.size()) ? list.get((int) position) : null;
	}

	static Object slice(Object owner, Object start, Object stop, Object step) {
		if (!(owner instanceof Text || owner instanceof Items)) {
			throw Values.mismatch("a string or a list", owner);
		}
		int size = (int) Values.length(owner);
		int stride = (step instanceof Value.None) ? 1 : Math.clamp(Values.integer(step), -size - 1, size + 1);
		if (stride == 0) {
			throw new TemplateException("A slice's step is zero");
		}
		int low = (stride > 0) ? 0 : -1;
		int high = low + size;
		int from = (start instanceof Value.None) ? ((stride > 0) ? low : high) : bound(start, size, low);
		int to = (stop instanceof Value.None) ? ((stride > 0) ? high : low) : bound(stop, size, low);
		if (owner instanceof Text text && stride == 1) {
			return Strings.substring(text, from, Math.max(from, to));
		}
		List<Object> all = Values.iterate(owner);
		List<Object> taken = new ArrayList<>();
		for (int i = from; (stride > 0) ? i < to : i > to; i += stride) {
			taken.add(all.get(i));
		}
		return (owner instanceof Items items) ? Items.of(items.kind(), taken) : Strings.join(Text.EMPTY, taken);
	}

	private static int bound(Object index, int size, int low) {
		long value = Values.integer(index);
		return Math.clamp((value < 0) ? value + size : value, low, low + size);
	}

	private static @Nullable Object builtIn(Object owner, String name) {
		return switch (owner) {
			case Text text -> Strings.method(text, name);
			case Map<?, ?> map -> mappingMethod(map, name);
			case Items items -> listMethod(items.list(), name);
			case Value.Loop loop -> loopAttribute(loop.items(), loop.index(), name);
			default -> null;
		};
	}

	private static Value.@Nullable Function mappingMethod(Map<?, ?> map, String name) {
		return switch (name) {
			case "items" -> (_) -> Items.of(Values.entries(map));
			case "keys" -> (_) -> Items.of(List.copyOf(map.keySet()));
			case "values" -> (_) -> Items.of(List.copyOf(map.values()));
			case "copy" -> (_) -> new LinkedHashMap<>(Values.mapping(map));
			case "get" -> (arguments) -> {
				Object value = map.get(Values.key(arguments.required(0, "key")));
				return (value != null) ? value : arguments.optional(1, "default");
			};
			default -> null;
		};
	}

	private static Value.@Nullable Function listMethod(List<Object> list, String name) {
		return switch (name) {
			case "count" -> (arguments) -> positions(list, arguments.required(0, "value")).count();
			case "index" -> (arguments) -> (long) positions(list, arguments.required(0, "value")).findFirst()
				.orElseThrow(() -> new TemplateException("The value is not in the list"));
			default -> null;
		};
	}

	private static IntStream positions(List<Object> list, Object value) {
		return IntStream.range(0, list.size()).filter((index) -> Values.equal(list.get(index), value));
	}

	private static @Nullable Object loopAttribute(List<Object> items, long index, String name) {
		long length = items.size();
		return switch (name) {
			case "index" -> index + 1;
			case "index0" -> index;
			case "revindex" -> length - index;
			case "revindex0" -> length - index - 1;
			case "length" -> length;
			case "first" -> index == 0;
			case "last" -> index == length - 1;
			case "previtem" -> (index > 0) ? at(items, index - 1) : null;
			case "nextitem" -> at(items, index + 1);
			case "cycle" -> (Value.Function) (arguments) -> arguments
				.required((int) index % Math.max(1, arguments.positional().size()), "item");
			default -> null;
		};
	}

}

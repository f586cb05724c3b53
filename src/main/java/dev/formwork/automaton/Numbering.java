package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives equal values one number, counting from 0 in the order they are first seen. */
final class Numbering<T> {

	private final Map<T, Integer> numbers = new HashMap<>();

	private final List<T> values = new ArrayList<>();

	int numberOf(T value) {
		Integer known = numbers.putIfAbsent(value, values.size());
		if (known != null) {
			return known;
		}
		values.add(value);
		return values.size() - 1;
	}

	T get(int number) {
		return values.get(number);
	}

	int size() {
		return values.size();
	}

	List<T> values() {
		return values;
	}

}

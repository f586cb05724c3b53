package dev.formwork.template;

import java.util.HashMap;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/** The variables of one scope. Assignment never reaches an enclosing one. */
final class Frame {

	private final Map<String, Object> variables = new HashMap<>();

	private final @Nullable Frame parent;

	Frame(@Nullable Frame parent) {
		this.parent = parent;
	}

	Object get(String name) {
		for (Frame frame = this; frame != null; frame = frame.parent) {
			RenderBudget.spendOnCharacters(name.length());
			Object value = frame.variables.get(name);
			if (value != null) {
				return value;
			}
		}
		return new Value.Undefined(name);
	}

	void set(String name, Object value) {
		RenderBudget.spendOnCharacters(name.length());
		this.variables.put(name, value);
	}

}

package dev.formwork.template;

import java.util.List;
import java.util.Map;

/** A call's values, each of which may be given by position or by name. */
record CallArguments(List<Object> positional, Map<String, Object> named) {

	Object get(int index, String name, Object otherwise) {
		return (index < this.positional.size()) ? this.positional.get(index) : this.named.getOrDefault(name, otherwise);
	}

	Object optional(int index, String name) {
		return get(index, name, Value.NONE);
	}

	Object required(int index, String name) {
		if (index >= this.positional.size() && !this.named.containsKey(name)) {
			throw new TemplateException("The argument '" + name + "' is missing");
		}
		return optional(index, name);
	}

	boolean flag(int index, String name) {
		return Values.isTrue(optional(index, name));
	}

	Text text(int index, String name) {
		return Values.text(required(index, name));
	}

	long integer(int index, String name, long otherwise) {
		Object value = optional(index, name);
		return (value instanceof Value.None) ? otherwise : Values.integer(value);
	}

	/** These arguments without the first few. */
	CallArguments after(int count) {
		int size = this.positional.size();
		return new CallArguments(this.positional.subList(Math.min(count, size), size), this.named);
	}

}

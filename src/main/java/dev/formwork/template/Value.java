package dev.formwork.template;

import java.util.List;
import java.util.Map;

/**
 * The kinds of value that have no plain Java type. The others are {@link Text},
 * {@link Boolean}, {@link Number} and {@link Map}; Java's null never occurs.
 */
sealed interface Value {

	Value NONE = None.INSTANCE;

	enum None implements Value {

		INSTANCE

	}

	/** What a missing name yields: empty when printed or iterated, an error when used. */
	record Undefined(String name) implements Value {

		TemplateException error() {
			return new TemplateException("'" + this.name + "' is undefined");
		}

	}

	record Items(Kind kind, List<Object> list) implements Value {

		static Items of(List<?> list) {
			return of(Kind.LIST, list);
		}

		static Items of(Kind kind, List<?> list) {
			RenderBudget.spendOnItems(list.size());
			return new Items(kind, List.copyOf(list));
		}

		static Items pair(Object key, Object value) {
			return of(Kind.TUPLE, List.of(key, value));
		}

		/**
		 * A generator, which filters such as {@code select} give, is true even if empty.
		 */
		enum Kind {

			LIST, TUPLE, GENERATOR

		}

	}

	/** The one value that a template can change, and so carry out of a loop. */
	record Namespace(Map<Object, Object> attributes) implements Value {
	}

	/** The {@code loop} variable during one iteration. */
	record Loop(List<Object> items, int index) implements Value {
	}

	@FunctionalInterface
	non-sealed interface Function extends Value {

		Object call(CallArguments arguments);

	}

}

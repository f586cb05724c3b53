package dev.formwork.constraint.conflict;

import java.util.List;

/**
 * What a model wrote, or began to write, where no mask held it.
 *
 * @param text a string's characters; for any other kind, the text as it was written
 * @param scalars the strings and words inside a container, without its keys
 * @param whole false if the text stops before the value ends
 */
record WantedValue(Kind kind, String text, List<WantedValue> scalars, boolean whole) {

	WantedValue(Kind kind, String text, boolean whole) {
		this(kind, text, List.of(), whole);
	}

	enum Kind {

		STRING,

		/** Anything without quotes or brackets: a number, {@code null}, {@code N/A}. */
		WORD,

		CONTAINER,

		/** No value, where one could have come. */
		NOTHING

	}

}

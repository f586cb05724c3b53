package dev.formwork.constraint;

import java.util.Locale;

import com.fasterxml.jackson.annotation.JsonValue;

/**
 * A departure from plain enforcement.
 *
 * @param pointer into the schema for {@link Type#KEYWORD_RELAXED}, else into the output
 */
public record FallbackEvent(Type type, String pointer, String detail) {

	public enum Type {

		KEYWORD_RELAXED, VALIDATION_FAILED, WHITESPACE_CAPPED, DIGITS_CAPPED, CLOSED_EARLY, VALUE_FILLED, TRUNCATED,
		ENGINE_FAULT;

		/** The name in replies, logs and metrics. */
		@JsonValue
		public String code() {
			return name().toLowerCase(Locale.ROOT);
		}

	}

}

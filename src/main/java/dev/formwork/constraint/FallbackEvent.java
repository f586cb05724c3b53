package dev.formwork.constraint;

import java.util.Locale;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A departure from plain enforcement.
 *
 * @param pointer into the schema for {@link Type#KEYWORD_RELAXED} and
 * {@link Type#SCHEMA_REPAIRED}, else into the output
 * @param keyword for {@link Type#VALUE_OVERRULED}, the one that forbade the model's value
 * @param wanted for the same, the value as the model was writing it. It is users' text,
 * and stays out of logs and metrics.
 * @param probability for the same, the share of the model's probability that the mask
 * removed. For {@link Type#VALUE_WITHHELD}, the value's confidence. For a
 * {@link Type#TOOL_SKIPPED} that the model's doubt has caused, that doubt.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FallbackEvent(Type type, String pointer, String detail, @Nullable String keyword, @Nullable String wanted,
		@Nullable Double probability) {

	public FallbackEvent(Type type, String pointer, String detail) {
		this(type, pointer, detail, null, null, null);
	}

	public enum Type {

		KEYWORD_RELAXED, VALIDATION_FAILED, WHITESPACE_CAPPED, DIGITS_CAPPED, CLOSED_EARLY, VALUE_FILLED, TRUNCATED,
		ENGINE_FAULT, VALUE_OVERRULED, SCHEMA_REPAIRED, VALUE_WITHHELD, TOOL_SKIPPED, INPUT_TRUNCATED;

		/** The name in replies, logs and metrics. */
		@JsonValue
		public String code() {
			return name().toLowerCase(Locale.ROOT);
		}

	}

}

package dev.formwork.constraint;

import java.util.List;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a request asks the model to write.
 *
 * @param answer null for free text
 * @param tools those that may be called
 */
public record OutputSpec(@Nullable Answer answer, List<Tool> tools, ToolUse toolUse, Thinking thinking,
		Constraints constraints) {

	public boolean isConstrained() {
		return this.answer != null || !this.tools.isEmpty();
	}

	/** Whether the model may reason; null leaves it to the chat template. */
	public @Nullable Boolean thinks() {
		return (this.thinking.enabled() == null && isConstrained()) ? Boolean.FALSE : this.thinking.enabled();
	}

	/**
	 * A schema as it was sent.
	 *
	 * @param json the schema, or a string that holds it
	 * @param strict whether a keyword that cannot be enforced is an error
	 * @param param where it stands in the request, for errors
	 */
	public record Schema(JsonNode json, boolean strict, String param) {
	}

	public record Answer(Kind kind, Schema schema, @Nullable String description) {

		public enum Kind {

			/** JSON that matches the schema. */
			JSON_SCHEMA,

			/** JSON of any shape: the schema is not worth showing to the model. */
			JSON_OBJECT,

			/** A string that matches the schema, written without quotes or escapes. */
			PLAIN_TEXT

		}

	}

	public record Tool(String name, @Nullable String description, Schema parameters) {
	}

	/**
	 * How the tools are to be used.
	 *
	 * @param required whether the reply must be calls
	 * @param parallel whether there may be more than one
	 */
	public record ToolUse(boolean required, boolean parallel) {
	}

	/**
	 * What the request says about reasoning.
	 *
	 * @param enabled null if the request does not say
	 * @param budget the most tokens that reasoning may take
	 * @param effort OpenAI's name for a level, such as {@code low}, if the request has
	 * one
	 */
	public record Thinking(@Nullable Boolean enabled, int budget, @Nullable String effort) {

		public Thinking(@Nullable Boolean enabled, int budget) {
			this(enabled, budget, null);
		}

	}

}

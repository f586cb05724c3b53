package dev.formwork.constraint;

import java.util.List;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * What a request asks the model to write.
 *
 * @param answer null for free text
 * @param tools those that may be called
 */
public record OutputSpec(@Nullable Answer answer, List<Tool> tools, ToolUse toolUse, Thinking thinking,
		Constraints constraints, @Internal Opening opening) {

	/** For a reply that is a whole turn of the assistant. */
	public OutputSpec(@Nullable Answer answer, List<Tool> tools, ToolUse toolUse, Thinking thinking,
			Constraints constraints) {
		this(answer, tools, toolUse, thinking, constraints, Opening.TURN);
	}

	public boolean isConstrained() {
		return this.answer != null || !this.tools.isEmpty();
	}

	/** Whether the model may reason; null leaves it to the chat template. */
	public @Nullable Boolean thinks() {
		if (!this.opening.isWholeTurn()) {
			return false;
		}
		return (this.thinking.enabled() == null && isConstrained()) ? Boolean.FALSE : this.thinking.enabled();
	}

	/**
	 * A schema as it was sent.
	 *
	 * @param json the schema, or a string that holds it
	 * @param strict whether a keyword that cannot be enforced is an error
	 * @param param where it stands in the request, for errors
	 * @param grammar governs the one string that the schema describes: a plain answer, or
	 * a custom tool's input
	 */
	public record Schema(JsonNode json, boolean strict, String param, @Internal @Nullable GrammarSource grammar) {

		public Schema(JsonNode json, boolean strict, String param) {
			this(json, strict, param, null);
		}

	}

	/**
	 * What an answer must be.
	 *
	 * @param name the client's for the schema
	 */
	public record Answer(Kind kind, Schema schema, @Nullable String description, @Internal @Nullable String name) {

		public Answer(Kind kind, Schema schema, @Nullable String description) {
			this(kind, schema, description, null);
		}

		@Internal
		public Answer named(@Nullable String name) {
			return new Answer(this.kind, this.schema, this.description, name);
		}

		/** Plain text that matches a grammar. */
		@Internal
		public static Answer inGrammar(GrammarSource grammar, String param) {
			return new Answer(Kind.PLAIN_TEXT,
					new Schema(JsonNodeFactory.instance.objectNode().put("type", "string"), false, param, grammar),
					null);
		}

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

	/**
	 * What the reply goes on from. Only a whole turn can have reasoning.
	 *
	 * @param raw whether the prompt is the client's own text, with no chat template
	 * @param prefill the start of the content, which the client has written; or empty
	 */
	@Internal
	public record Opening(boolean raw, String prefill) {

		public static final Opening TURN = new Opening(false, "");

		public static final Opening RAW = new Opening(true, "");

		public boolean isWholeTurn() {
			return equals(TURN);
		}

	}

}

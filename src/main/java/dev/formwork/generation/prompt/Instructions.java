package dev.formwork.generation.prompt;

import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The words that the server itself adds to a conversation. */
final class Instructions {

	/**
	 * Begins the system message if the request has none. Adding a system message replaces
	 * the template's default one, and small models answer worse without such a line.
	 */
	static final String PERSONA = "You are a helpful assistant. ";

	private static final String FILL_IN = "\nFill it in with real values from the conversation.";

	private Instructions() {
	}

	/** What the model should know about its answer, or null if there is no schema. */
	static @Nullable String answer(OutputPlan plan) {
		OutputSpec.Answer answer = plan.spec().answer();
		if (answer == null || plan.answer() == null || plan.spec().toolUse().required()) {
			return null;
		}
		JsonNode schema = plan.answer().document().source();
		String about = (answer.description() != null) ? answer.description() + "\n" : "";
		return about + switch (answer.kind()) {
			case JSON_OBJECT -> "Your answer is a JSON object." + FILL_IN;
			case JSON_SCHEMA -> "Your answer is a JSON value that matches this schema:\n" + schema + FILL_IN;
			case PLAIN_TEXT -> schema.has("enum") ? "Answer with exactly one of: " + schema.get("enum")
					: "Answer with nothing but text that matches this regular expression: "
							+ schema.path("pattern").asString();
		};
	}

	static String correction(String complaints) {
		return "That does not match the schema.\n" + complaints + "\nAnswer again, and correct this.";
	}

}

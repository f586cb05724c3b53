package dev.formwork.generation.prompt;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The words that the server itself adds to a conversation. */
final class Instructions {

	/**
	 * Begins the system message if the request has none. Adding a system message replaces
	 * the template's default one, and small models answer worse without such a line.
	 */
	static final String PERSONA = "You are a helpful assistant. ";

	/** Without this, a small model answers a tool's result with the same call again. */
	static final String AFTER_TOOL_RESULTS = "Use this to answer my question.";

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

	/** Describes tools to a model whose template cannot. */
	static String tools(OutputPlan plan) {
		StringBuilder text = new StringBuilder("You can call these tools:\n");
		for (OutputSpec.Tool tool : plan.spec().tools()) {
			ObjectNode entry = JsonNodeFactory.instance.objectNode().put("name", tool.name());
			if (tool.description() != null) {
				entry.put("description", tool.description());
			}
			text.append(entry.set("parameters", plan.tool(tool.name()).document().source())).append('\n');
		}
		// Small models open a call only after an example with a real name in it.
		return text + "\nWhen a tool can help, your whole reply is a JSON object with its \"name\" and its "
				+ "\"arguments\", like this:\n"
				+ CallFormat.DESCRIBED.write(plan.spec().tools().getFirst().name(), "{...}");
	}

	static String toolResult(@Nullable String tool, String result) {
		return "The tool " + ((tool != null) ? tool + " " : "") + "returned:\n" + result + "\n\n";
	}

	static String correction(String complaints) {
		return "That does not match the schema.\n" + complaints + "\nAnswer again, and correct this.";
	}

}

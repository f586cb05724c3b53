package dev.formwork.generation;

import java.util.List;
import java.util.stream.Collectors;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The words that the server itself adds to a conversation. */
final class Instructions {

	/**
	 * Leads a system message that the request did not have. That displaces the template's
	 * own, and small models answer worse without such a line.
	 */
	static final String PERSONA = "You are a helpful assistant. ";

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
			case JSON_OBJECT -> "Your answer is a JSON object.";
			case JSON_SCHEMA -> "Your answer is a JSON value that matches this schema:\n" + schema
					+ "\nFill it in with real values from the conversation.";
			case PLAIN_TEXT -> schema.has("enum") ? "Answer with exactly one of: " + schema.get("enum")
					: "Answer with nothing but text that matches this regular expression: "
							+ schema.path("pattern").asString();
		};
	}

	/** Describes tools to a model whose template cannot. */
	static String tools(OutputPlan plan) {
		String list = plan.spec()
			.tools()
			.stream()
			.map((tool) -> "- " + tool.name() + ((tool.description() != null) ? ": " + tool.description() : "")
					+ "\n  Arguments: " + plan.tool(tool.name()).document().source())
			.collect(Collectors.joining("\n"));
		return "You have these tools:\n" + list + "\nTo use a tool, reply with nothing but "
				+ CallFormat.DESCRIBED.write("<tool name>", "<arguments as a JSON object>");
	}

	static String toolResult(@Nullable String tool, String result) {
		return "The tool " + ((tool != null) ? tool + " " : "") + "returned:\n" + result;
	}

	static String correction(List<FallbackEvent> complaints) {
		return "That does not match the schema.\n" + describe(complaints) + "\nAnswer again, and correct this.";
	}

	static String describe(List<FallbackEvent> complaints) {
		return complaints.stream()
			.map((event) -> "At " + (event.pointer().isEmpty() ? "the root" : event.pointer()) + ": " + event.detail())
			.collect(Collectors.joining("\n"));
	}

}

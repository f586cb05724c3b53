package dev.formwork.generation.prompt;

import java.util.List;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.generation.ToolCall;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The words with which the server tells a model of tools, where its template does not.
 */
final class ToolInstructions {

	/** Without this, a small model answers a tool's result with the same call again. */
	static final String AFTER_RESULTS = "Use this to answer my question.";

	static final String MAY_DECLINE = "If none of the tools fits, answer in words.";

	/**
	 * A longer grammar is that of a whole language, which a model knows better by its
	 * name.
	 */
	private static final int LONGEST_GRAMMAR = 4000;

	private ToolInstructions() {
	}

	/**
	 * What to add to the system message, if anything.
	 * @param hasSystem whether there is such a message without this
	 */
	static @Nullable String describe(OutputPlan plan, boolean hasSystem) {
		CallFormat format = plan.dialect().callFormat();
		if (plan.tools().isEmpty()) {
			return null;
		}
		if (plan.dialect().coverage().tools()) {
			// Granite's template says how to call only in its own system message.
			return (format == CallFormat.GRANITE && hasSystem)
					? "You have access to the following tools. When one is required, respond with a JSON list of calls."
					: null;
		}
		List<String> tools = plan.spec().tools().stream().map((tool) -> entry(tool, plan).toString()).toList();
		// Small models open a call only after an example with a real name in it.
		String first = plan.spec().tools().getFirst().name();
		if (format == CallFormat.DESCRIBED) {
			return "You can call these tools:\n" + String.join("\n", tools)
					+ "\n\nWhen a tool can help, your whole reply is a JSON object with its \"name\" and its "
					+ "\"arguments\", like this:\n" + format.write(first, "{...}");
		}
		ToolCall example = new ToolCall("", "function_name", "{\"argument\": \"value\"}");
		return "You have access to the following tools:\n<tools>[" + String.join(", ", tools)
				+ "]</tools>\n\nIf none of them fits the question, answer it in words. "
				+ "To call tools, reply in exactly this format, with no other text:\n"
				+ CallText.write(format, "", List.of(example));
	}

	private static ObjectNode entry(OutputSpec.Tool tool, OutputPlan plan) {
		ObjectNode entry = JsonNodeFactory.instance.objectNode().put("name", tool.name());
		String description = descriptionOf(tool, plan);
		if (description != null) {
			entry.put("description", description);
		}
		return entry.set("parameters", plan.tool(tool.name()).document().source());
	}

	/** The tool's own description, and the grammar of its input. */
	static @Nullable String descriptionOf(OutputSpec.Tool tool, OutputPlan plan) {
		GrammarSource grammar = plan.spec().constraints().describeSchema() ? tool.parameters().grammar() : null;
		String input = (grammar == null || grammar.text().length() > LONGEST_GRAMMAR) ? null
				: "Its input is text that matches this " + grammar.syntax().noun() + ":\n" + grammar.text().strip();
		return (input == null) ? tool.description()
				: (tool.description() == null) ? input : tool.description() + "\n" + input;
	}

	static String result(@Nullable String tool, String result) {
		return "The tool " + ((tool != null) ? tool + " " : "") + "returned:\n" + result + "\n\n";
	}

}

package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

import dev.formwork.constraint.CallFormat;
import dev.formwork.generation.Message;
import dev.formwork.generation.ToolCall;
import dev.formwork.template.Text;
import tools.jackson.databind.node.ObjectNode;

import static dev.formwork.template.Text.markup;
import static dev.formwork.template.Text.plain;

/**
 * Writes earlier calls and their results as a message's text, for a template that does
 * not print them. The format's own words are markup, so that its tags become the tokens
 * that the model writes. Names, arguments and results stay text.
 */
final class CallText {

	private CallText() {
	}

	/** An assistant's text, and its calls after it as the model would write them. */
	static Text write(CallFormat modelFormat, String content, List<ToolCall> calls) {
		CallFormat format = switch (modelFormat) {
			// These have no spelling but with their templates' help.
			case GEMMA_4, HARMONY -> CallFormat.DESCRIBED;
			default -> modelFormat;
		};
		List<Text> parts = new ArrayList<>(List.of(plain(content.isEmpty() ? "" : content + "\n")));
		for (int i = 0; i < calls.size(); i++) {
			String name = calls.get(i).name();
			String arguments = calls.get(i).arguments().isBlank() ? "{}" : calls.get(i).arguments();
			if (format == CallFormat.GRANITE) {
				parts.add(markup(((i == 0) ? format.opener + "[" : format.separator) + "{\"arguments\": "));
				parts.add(plain(arguments + ", \"name\": \"" + name + "\"}"));
				continue;
			}
			String first = format.opener + format.beforeName;
			parts.add(markup((i == 0) ? first : format.separator.isEmpty() ? "\n" + first : format.beforeNextName()));
			parts.addAll(List.of(plain(name), markup(format.afterName), plain(switch (format) {
				case QWEN_XML -> xml(arguments);
				case LFM_2 -> python(arguments);
				default -> arguments;
			}), markup(format.afterArguments)));
		}
		parts.add(markup(format.afterLastCall));
		return Text.join(parts);
	}

	/** The parameters, and the start of the function's closing tag. */
	private static String xml(String arguments) {
		if (!(TemplateInput.parse(arguments) instanceof ObjectNode members)) {
			return arguments + "\n</";
		}
		StringBuilder xml = new StringBuilder();
		members.forEachEntry((key, value) -> xml.append("<parameter=%s>\n%s\n</parameter>\n".formatted(key,
				value.isString() ? value.stringValue() : value.toString())));
		return xml + "</";
	}

	/** The keyword arguments, and the closing parenthesis. */
	private static String python(String arguments) {
		if (!(TemplateInput.parse(arguments) instanceof ObjectNode members)) {
			return arguments + ")";
		}
		StringJoiner python = new StringJoiner(", ", "", ")");
		members.forEachEntry((key, value) -> python.add(key + "=" + (value.isNull() ? "None"
				: value.isBoolean() ? (value.booleanValue() ? "True" : "False") : value.toString())));
		return python.toString();
	}

	/**
	 * The user's turn that stands for some results.
	 * @param toolsByCall the tools' names, by the ids of their calls
	 */
	static Text results(CallFormat format, List<Message> results, Map<String, String> toolsByCall) {
		List<Text> parts = new ArrayList<>();
		if (format == CallFormat.HERMES || format == CallFormat.QWEN_XML) {
			for (Message result : results) {
				parts.addAll(List.of(markup(parts.isEmpty() ? "<tool_response>\n" : "\n<tool_response>\n"),
						plain(result.content()), markup("\n</tool_response>")));
			}
		}
		else {
			results.forEach((result) -> parts.add(plain(ToolInstructions
				.result(toolsByCall.getOrDefault(result.callId(), result.name()), result.content()))));
			parts.add(plain(ToolInstructions.AFTER_RESULTS));
		}
		return Text.join(parts);
	}

}

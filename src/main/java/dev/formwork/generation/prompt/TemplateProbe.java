package dev.formwork.generation.prompt;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.ModelDialect.TemplateCoverage;
import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.ToolCall;
import dev.formwork.model.ChatFormat;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Finds out what a chat template prints. It renders a small conversation twice, with one
 * word changed, and sees whether the prompt changes too.
 */
@Internal
public final class TemplateProbe {

	private static final Message QUESTION = Message.of(Role.USER, "question");

	private final ChatFormat template;

	private final CallFormat format;

	private TemplateProbe(ChatFormat template, CallFormat format) {
		this.template = template;
		this.format = format;
	}

	public static TemplateCoverage coverageOf(ChatFormat template, CallFormat format) {
		TemplateProbe probe = new TemplateProbe(template, format);
		return new TemplateCoverage(prints(probe::withTool),
				prints((word) -> probe.withCalls(null, word, "result"))
						&& prints((word) -> probe.withCalls(null, "value", word)),
				prints((word) -> probe.withCalls(word, "value", "result")),
				prints((word) -> probe.encode(List.of(QUESTION.named(word)), Map.of())));
	}

	private static boolean prints(Function<String, int[]> promptWith) {
		try {
			return !Arrays.equals(promptWith.apply("one"), promptWith.apply("two"));
		}
		catch (IllegalArgumentException refused) {
			return false;
		}
	}

	private int[] withTool(String name) {
		JsonNode parameters = TemplateInput
			.parse("{\"type\": \"object\", \"properties\": {\"key\": {\"type\": \"string\"}}}");
		return encode(List.of(QUESTION), Map.of("tools", List.of(TemplateInput.tool(name, "A tool", parameters))));
	}

	/** Some templates print only a turn's first call, or only calls with no text. */
	private int[] withCalls(@Nullable String reasoning, String lastArgument, String lastResult) {
		List<ToolCall> calls = List.of(new ToolCall("1", "tool", "{}"),
				new ToolCall("2", "tool", "{\"key\": \"" + lastArgument + "\"}"));
		return encode(List.of(QUESTION, new Message(Role.ASSISTANT, "text", reasoning, calls, null),
				new Message(Role.TOOL, "result", null, List.of(), "1"),
				new Message(Role.TOOL, lastResult, null, List.of(), "2")), Map.of());
	}

	private int[] encode(List<Message> messages, Map<String, Object> variables) {
		return this.template.encode(TemplateInput.messages(messages, this.format, TemplateCoverage.ALL), variables);
	}

}

package dev.formwork.anthropic;

import java.util.List;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.protocol.DeclaredTools;
import dev.formwork.protocol.ToolSelection;
import dev.formwork.web.ApiException;
import dev.formwork.web.SchemaValue;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads {@code tools} and {@code tool_choice}. */
final class AnthropicTools {

	private AnthropicTools() {
	}

	/**
	 * A tool with a type of Anthropic's own has no schema to show a model, so it counts
	 * as hosted.
	 */
	static ToolSelection select(@Nullable List<Definition> tools, @Nullable Choice sent) {
		Choice choice = Objects.requireNonNullElse(sent, new Choice(Mode.AUTO, null, null));
		DeclaredTools declared = new DeclaredTools();
		for (int i = 0; tools != null && i < tools.size(); i++) {
			Definition tool = tools.get(i);
			String param = "tools[" + i + "]";
			if (tool.type() == null || tool.type().equals("custom")) {
				declared.add(
						new OutputSpec.Tool(DeclaredTools.requireName(tool.name(), param), tool.description(),
								DeclaredTools.parameters(tool.inputSchema(), tool.strict(), param + ".input_schema")),
						param);
			}
			else if (tool.type().equals("function")) {
				throw ApiException.invalid(param,
						"has OpenAI's shape. On this route a tool has a 'name' and an 'input_schema', and no 'type'");
			}
			else if (choice.type() == Mode.TOOL && Objects.equals(choice.name(), tool.name())) {
				throw DeclaredTools.hostedToolForced("tool_choice.name", tool.type());
			}
			else {
				declared.skipHosted(tool.type());
			}
		}
		return switch (choice.type()) {
			case NONE -> declared.none();
			case AUTO, ANY -> declared.all(new OutputSpec.ToolUse(choice.type() == Mode.ANY,
					!Boolean.TRUE.equals(choice.disableParallelToolUse())));
			case TOOL -> declared.forcing(DeclaredTools.requireName(choice.name(), "tool_choice"));
		};
	}

	@Schema(name = "MessagesTool")
	record Definition(@Nullable String type, @Nullable String name, @Nullable String description,
			@JsonProperty("input_schema") @SchemaValue @Nullable JsonNode inputSchema, @Nullable Boolean strict) {
	}

	@Schema(name = "MessagesToolChoice")
	record Choice(@Schema(implementation = String.class, allowableValues = {
			"auto", "any", "tool", "none" }) @NotNull(message = "is required") Mode type, @Nullable String name,
			@JsonProperty("disable_parallel_tool_use") @Nullable Boolean disableParallelToolUse){
	}

	enum Mode {

		AUTO, ANY, TOOL, NONE

	}

}

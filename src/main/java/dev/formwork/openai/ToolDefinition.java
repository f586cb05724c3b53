package dev.formwork.openai;

import dev.formwork.support.Internal;
import dev.formwork.web.JsonFields;
import dev.formwork.web.SchemaValue;
import jakarta.validation.Valid;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A tool. Chat completions put its members under {@code function} or {@code custom}, and
 * the Responses API puts them here.
 *
 * @param format that of a custom tool's input
 * @param tools those in a namespace
 */
@Internal
public record ToolDefinition(@Nullable String type, @Valid @Nullable FunctionDefinition function, @Nullable String name,
		@Nullable String description, @SchemaValue @Nullable JsonNode parameters, @Nullable Boolean strict,
		@Nullable JsonNode custom, @Nullable JsonNode format, @Nullable JsonNode tools) {

	/** Reads a tool that stands inside a namespace or an item of the input. */
	static ToolDefinition of(JsonNode tool, String param) {
		return new ToolDefinition(JsonFields.optionalString(tool, "type", param), null,
				JsonFields.optionalString(tool, "name", param), JsonFields.optionalString(tool, "description", param),
				tool.get("parameters"), JsonFields.isTrue(tool.get("strict")), null, tool.get("format"),
				tool.get("tools"));
	}

	public FunctionDefinition definition() {
		return (this.function != null) ? this.function
				: new FunctionDefinition(this.name, this.description, this.parameters, this.strict);
	}

	public record FunctionDefinition(@Nullable String name, @Nullable String description,
			@SchemaValue @Nullable JsonNode parameters, @Nullable Boolean strict) {
	}

}

package dev.formwork.openai;

import dev.formwork.support.Internal;
import dev.formwork.web.SchemaValue;
import jakarta.validation.Valid;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A tool. Chat completions put its members under {@code function}, and the Responses API
 * puts them here.
 */
@Internal
public record ToolDefinition(@Nullable String type, @Valid @Nullable FunctionDefinition function, @Nullable String name,
		@Nullable String description, @SchemaValue @Nullable JsonNode parameters, @Nullable Boolean strict) {

	public FunctionDefinition definition() {
		return (this.function != null) ? this.function
				: new FunctionDefinition(this.name, this.description, this.parameters, this.strict);
	}

	public record FunctionDefinition(@Nullable String name, @Nullable String description,
			@SchemaValue @Nullable JsonNode parameters, @Nullable Boolean strict) {
	}

}

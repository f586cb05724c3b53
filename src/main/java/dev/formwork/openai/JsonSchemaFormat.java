package dev.formwork.openai;

import dev.formwork.web.SchemaValue;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The {@code json_schema} member of a response format.
 *
 * @param strict whether a keyword that cannot be enforced is an error; the schema is
 * enforced either way
 */
record JsonSchemaFormat(@Nullable String name, @Nullable String description,
		@SchemaValue(required = true) JsonNode schema, @Nullable Boolean strict) {
}

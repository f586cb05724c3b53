package dev.formwork.constraint;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A keyword that a value in a document fails.
 *
 * @param keyword as the schema spells it. For the schema {@code false} it is the keyword
 * that applied it, such as {@code additionalProperties}.
 * @param pointer the value's place in the document
 * @param demand the keyword's value, which is always a list for {@code type},
 * {@code enum} and {@code const}, and {@code false} for the schema {@code false}
 * @param key the key that is missing or has a wrong name, if that is the fault
 */
@Internal
public record Cause(String keyword, String pointer, JsonNode value, JsonNode demand, @Nullable String key) {
}

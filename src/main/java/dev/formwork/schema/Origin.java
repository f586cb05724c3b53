package dev.formwork.schema;

/**
 * The keyword that a part of a shape came from, to name if it has to be relaxed.
 *
 * @param pointer a JSON pointer to the keyword in the schema
 */
public record Origin(String pointer, String keyword) {
}

package dev.formwork.schema;

/**
 * A keyword that the grammar does not enforce, and that is left to the validator.
 *
 * @param pointer a JSON pointer to the keyword in the schema
 */
public record Relaxation(String pointer, String keyword, String reason) {
}

package dev.formwork.schema.repair;

import dev.formwork.support.Internal;

/**
 * One place where a schema is read otherwise than it was written.
 *
 * @param pointer into the schema as it was written
 * @param changesMeaning false if the specification reads both spellings alike
 */
@Internal
public record Repair(String pointer, String detail, boolean changesMeaning) {
}

package dev.formwork.constraint.conflict;

import dev.formwork.support.Internal;

/**
 * A value that is not the one that the model wanted.
 *
 * @param pointer the value's, or the array's
 * @param keyword the one that forbade the model's value
 * @param wanted the value as the model was writing it
 * @param probability what the mask removed
 */
@Internal
public record Overruling(String pointer, String keyword, String wanted, double probability) {
}

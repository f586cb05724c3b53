package dev.formwork.grammar;

import java.util.List;

/**
 * An array or object that has been opened and not yet closed.
 *
 * @param pointer its place in the output
 * @param count its finished items or members
 * @param missingKeys the keys that it still needs, not counting one whose value is being
 * written; where a union is undecided, those of the branch that is shortest to finish
 */
public record OpenContainer(String pointer, boolean isArray, int count, List<String> missingKeys) {
}

package dev.formwork.constraint;

import dev.formwork.grammar.GrammarOptions;

/**
 * How one request's schemas are applied.
 *
 * @param describeSchema whether the prompt shows the schema to the model
 */
public record Constraints(GrammarOptions grammar, OnBudget onBudget, boolean describeSchema) {
}

package dev.formwork.constraint;

import dev.formwork.grammar.GrammarOptions;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.support.Internal;

/**
 * How one request's schemas are applied.
 *
 * @param describeSchema whether the prompt shows the schema to the model
 * @param repairSchema whether a schema is read as its author meant it, where the
 * specification would read it otherwise
 */
public record Constraints(GrammarOptions grammar, OnBudget onBudget, boolean describeSchema, OnConflict onConflict,
		boolean repairSchema) {

	/** Reports overruled values, and repairs schemas. */
	public Constraints(GrammarOptions grammar, OnBudget onBudget, boolean describeSchema) {
		this(grammar, onBudget, describeSchema, OnConflict.REPORT, true);
	}

	/**
	 * How a schema is repaired under these constraints.
	 * @param toolArguments whether it is a tool's
	 */
	@Internal
	public RepairMode repairMode(boolean toolArguments) {
		return RepairMode.of(this.repairSchema,
				this.grammar.additionalProperties() == GrammarOptions.AdditionalProperties.CLOSED, toolArguments);
	}
}

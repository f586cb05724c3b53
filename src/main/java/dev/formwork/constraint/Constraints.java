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
 * @param fields whether the report describes each scalar
 * @param minConfidence values with less confidence are withheld, where the schema allows
 */
public record Constraints(GrammarOptions grammar, OnBudget onBudget, boolean describeSchema, OnConflict onConflict,
		boolean repairSchema, boolean fields, double minConfidence, Labels labels, SchemaStyle schemaStyle) {

	/** Reports overruled values, repairs schemas, and samples labels. */
	public Constraints(GrammarOptions grammar, OnBudget onBudget, boolean describeSchema) {
		this(grammar, onBudget, describeSchema, OnConflict.REPORT, true, false, 0, Labels.SAMPLED, SchemaStyle.OUTLINE);
	}

	@Internal
	public Constraints describingSchema() {
		return new Constraints(this.grammar, this.onBudget, true, this.onConflict, this.repairSchema, this.fields,
				this.minConfidence, this.labels, this.schemaStyle);
	}

	/** Whether each value's confidence has to be worked out. */
	@Internal
	public boolean needsConfidence() {
		return this.fields || this.minConfidence > 0;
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

package dev.formwork.web;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintProperties;
import dev.formwork.constraint.Constraints;
import dev.formwork.constraint.Labels;
import dev.formwork.constraint.OnBudget;
import dev.formwork.constraint.OnConflict;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import dev.formwork.support.Internal;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNullElse;

/**
 * A request's {@code constraints}. A member that is left out has the server's default.
 */
@Internal
public record RequestConstraints(@Schema(implementation = String.class, allowableValues = {
		"flexible", "spaced", "compact" }) @Nullable Whitespace whitespace,
		@Schema(implementation = String.class,
				allowableValues = { "flexible", "schema",
						"any" }) @JsonProperty("property_order") @Nullable PropertyOrder propertyOrder,
		@Schema(implementation = String.class, allowableValues = { "closed",
				"schema" }) @JsonProperty("additional_properties") @Nullable AdditionalProperties additionalProperties,
		@Schema(implementation = String.class,
				allowableValues = { "close", "fill", "cut" }) @JsonProperty("on_budget") @Nullable OnBudget onBudget,
		@JsonProperty("describe_schema") @Nullable Boolean describeSchema,
		@Schema(implementation = String.class,
				allowableValues = { "report", "fail" }) @JsonProperty("on_conflict") @Nullable OnConflict onConflict,
		@JsonProperty("repair_schema") @Nullable Boolean repairSchema,
		@Schema(description = "Adds each value's confidence, source and alternatives to the report") @Nullable Boolean fields,
		@Schema(description = "A value with less confidence becomes null or is left out, where the schema allows that",
				minimum = "0", maximum = "1") @JsonProperty("min_confidence") @Nullable Double minConfidence,
		@Schema(implementation = String.class, allowableValues = { "scored", "sampled" }) @Nullable Labels labels){

	public static Constraints resolve(@Nullable RequestConstraints sent, ConstraintProperties defaults) {
		RequestConstraints asked = requireNonNullElse(sent,
				new RequestConstraints(null, null, null, null, null, null, null, null, null, null));
		double minConfidence = requireNonNullElse(asked.minConfidence, defaults.minConfidence());
		if (!(minConfidence >= 0 && minConfidence <= 1)) {
			throw ApiException.invalid("constraints.min_confidence", "must be from 0 to 1");
		}
		GrammarOptions grammar = new GrammarOptions(requireNonNullElse(asked.whitespace, defaults.whitespace()),
				defaults.maxWhitespace(), requireNonNullElse(asked.propertyOrder, defaults.propertyOrder()),
				requireNonNullElse(asked.additionalProperties, defaults.additionalProperties()));
		return new Constraints(grammar, requireNonNullElse(asked.onBudget, defaults.onBudget()),
				requireNonNullElse(asked.describeSchema, defaults.describeSchema()),
				requireNonNullElse(asked.onConflict, defaults.onConflict()),
				requireNonNullElse(asked.repairSchema, defaults.repairSchema()),
				requireNonNullElse(asked.fields, defaults.fields()), minConfidence,
				requireNonNullElse(asked.labels, defaults.labels()), defaults.schemaStyle());
	}

	/**
	 * Unknown members are ignored elsewhere. Here one is an error, since a misspelt
	 * constraint would silently not apply.
	 */
	@JsonAnySetter
	void refuse(String member, @Nullable Object value) {
		if (value != null) {
			throw ApiException.invalid("constraints",
					"has no member " + ApiException.quote(member)
							+ ", only whitespace, property_order, additional_properties, on_budget, on_conflict, "
							+ "describe_schema, repair_schema, fields, min_confidence and labels");
		}
	}

}

package dev.formwork.constraint;

import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.PositiveOrZero;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.validation.annotation.Validated;

/**
 * The defaults for a request's {@code constraints}.
 *
 * @param maxWhitespace the longest run of flexible whitespace
 */
@Validated
@ConfigurationProperties("formwork.constraints")
public record ConstraintProperties(@DefaultValue("flexible") Whitespace whitespace,
		@DefaultValue("40") @Min(0) @Max(256) int maxWhitespace, @DefaultValue("flexible") PropertyOrder propertyOrder,
		@DefaultValue("closed") AdditionalProperties additionalProperties, @DefaultValue("close") OnBudget onBudget,
		@DefaultValue("true") boolean describeSchema, @DefaultValue("report") OnConflict onConflict,
		@DefaultValue("true") boolean repairSchema, @DefaultValue("false") boolean fields,
		@DefaultValue("0") @PositiveOrZero @DecimalMax("1") double minConfidence, @DefaultValue("scored") Labels labels,
		@DefaultValue("outline") SchemaStyle schemaStyle) {

	@ConstructorBinding
	public ConstraintProperties {
	}

	/** Reports overruled values, and repairs schemas. */
	public ConstraintProperties(Whitespace whitespace, int maxWhitespace, PropertyOrder propertyOrder,
			AdditionalProperties additionalProperties, OnBudget onBudget, boolean describeSchema) {
		this(whitespace, maxWhitespace, propertyOrder, additionalProperties, onBudget, describeSchema,
				OnConflict.REPORT, true, false, 0, Labels.SAMPLED, SchemaStyle.OUTLINE);
	}
}

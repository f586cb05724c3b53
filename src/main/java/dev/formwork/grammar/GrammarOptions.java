package dev.formwork.grammar;

/**
 * The ways in which a grammar is asked to be narrower than its schema.
 *
 * @param maxWhitespace the longest run of flexible whitespace, from 0 to 256
 */
public record GrammarOptions(Whitespace whitespace, int maxWhitespace, PropertyOrder propertyOrder,
		AdditionalProperties additionalProperties) {

	public static final GrammarOptions DEFAULTS = new GrammarOptions(Whitespace.FLEXIBLE, 40, PropertyOrder.FLEXIBLE,
			AdditionalProperties.CLOSED);

	public static final GrammarOptions AS_THE_SPEC_READS = new GrammarOptions(Whitespace.FLEXIBLE, 40,
			PropertyOrder.ANY, AdditionalProperties.SCHEMA);

	public enum Whitespace {

		FLEXIBLE, SPACED, COMPACT

	}

	public enum PropertyOrder {

		/** Every key comes in its declared order, so one that is passed over is lost. */
		SCHEMA,

		ANY,

		/** Required keys keep their declared order, and other keys may come anywhere. */
		FLEXIBLE

	}

	public enum AdditionalProperties {

		CLOSED, SCHEMA

	}

}

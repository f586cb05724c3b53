package dev.formwork.schema;

/**
 * Bounds on what one schema may cost.
 *
 * @param maxBytes the size of its JSON text
 * @param maxDepth how deep its JSON may nest
 * @param maxWork the steps that compiling it may take
 */
public record SchemaLimits(int maxBytes, int maxDepth, long maxWork) {

	public static final SchemaLimits DEFAULTS = new SchemaLimits(2 << 20, 256, 100_000_000);

}

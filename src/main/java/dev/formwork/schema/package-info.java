/**
 * Reads JSON Schema of any draft, and rewrites it as alternatives that can be matched
 * from left to right. {@code SchemaReader} turns the JSON into subschemas, and
 * {@link dev.formwork.schema.Normalizer} turns those into
 * {@link dev.formwork.schema.Shapes}.
 */
@NullMarked
package dev.formwork.schema;

import org.jspecify.annotations.NullMarked;

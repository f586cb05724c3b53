/**
 * Reads JSON Schema of any draft, and rewrites it as alternatives that can be matched
 * from left to right.
 */
@NullMarked
package dev.formwork.schema;

import org.jspecify.annotations.NullMarked;

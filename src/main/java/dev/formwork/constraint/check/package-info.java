/**
 * Explains a schema to its author: notes on how it is read, and why a text is rejected.
 * Start at {@link dev.formwork.constraint.check.SchemaReview}.
 */
@NullMarked
package dev.formwork.constraint.check;

import org.jspecify.annotations.NullMarked;

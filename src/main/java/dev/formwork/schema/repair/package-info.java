/**
 * Rewrites a schema into what its author plainly meant, where the specification would
 * refuse it or read it otherwise. Start at
 * {@link dev.formwork.schema.repair.RepairedSchema}.
 */
@NullMarked
package dev.formwork.schema.repair;

import org.jspecify.annotations.NullMarked;

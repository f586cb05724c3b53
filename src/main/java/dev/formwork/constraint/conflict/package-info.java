/**
 * Decides whether the mask changed a value: reads what the model wanted to write, and
 * compares it with what the finished document has.
 */
@NullMarked
package dev.formwork.constraint.conflict;

import org.jspecify.annotations.NullMarked;

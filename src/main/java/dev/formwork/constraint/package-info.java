/**
 * Holds a model's output to what a request asks for: reasoning, then text, a document or
 * tool calls, finished within a budget and validated at the end.
 */
@NullMarked
package dev.formwork.constraint;

import org.jspecify.annotations.NullMarked;

/**
 * The spans of a request's texts, which {@code x-verbatim} holds a string to. It knows
 * nothing of JSON. {@link dev.formwork.span.WordBoundaries} defines a span,
 * {@link dev.formwork.span.SpanFinder} finds one, and {@link dev.formwork.span.Spans}
 * lists them all.
 */
@NullMarked
package dev.formwork.span;

import org.jspecify.annotations.NullMarked;

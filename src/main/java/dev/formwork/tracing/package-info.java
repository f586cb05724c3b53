/**
 * Sends each request to an OpenTelemetry collector as a span, if one is set.
 */
@NullMarked
package dev.formwork.tracing;

import org.jspecify.annotations.NullMarked;

/**
 * Runs a request on a model, in terms that every route shares. This is the side of the
 * request's own thread: admission, the checks, validation and retries, and the events
 * that a route turns into its reply. It also loads the models, and keeps the traces that
 * the dashboard shows. Start at {@link dev.formwork.generation.GenerationService}.
 */
@NullMarked
package dev.formwork.generation;

import org.jspecify.annotations.NullMarked;

/**
 * Runs requests on a model: prompts, the scheduler and its caches, sampling, and the
 * stream of events that every route is a view of.
 */
@NullMarked
package dev.formwork.generation;

import org.jspecify.annotations.NullMarked;

/**
 * The one budget for the weights and KV caches of all models, and how they share it.
 */
@NullMarked
package dev.formwork.generation.memory;

import org.jspecify.annotations.NullMarked;

/**
 * Downloads models from a Hugging Face hub into the cache that its Python client uses.
 */
@NullMarked
package dev.formwork.model.hub;

import org.jspecify.annotations.NullMarked;

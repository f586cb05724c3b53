/**
 * Reads a model's folder: {@code config.json} and the safetensors weights, which it can
 * quantize as they load.
 */
@NullMarked
package dev.formwork.model.checkpoint;

import org.jspecify.annotations.NullMarked;

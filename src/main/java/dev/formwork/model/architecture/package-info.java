/**
 * Builds each supported architecture from a checkpoint, out of shared modules such as
 * attention and norms, and runs its forward pass on a tensor backend.
 */
@NullMarked
package dev.formwork.model.architecture;

import org.jspecify.annotations.NullMarked;

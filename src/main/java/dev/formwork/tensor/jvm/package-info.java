/**
 * Runs the tensor operations on the processor's cores, with the Vector API.
 */
@NullMarked
package dev.formwork.tensor.jvm;

import org.jspecify.annotations.NullMarked;

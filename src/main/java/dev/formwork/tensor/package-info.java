/**
 * The few operations that a transformer needs, free of any one device. The packages below
 * this one implement them.
 */
@NullMarked
package dev.formwork.tensor;

import org.jspecify.annotations.NullMarked;

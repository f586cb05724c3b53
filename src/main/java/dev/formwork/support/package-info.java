/** Small pieces that every other package may use. */
@NullMarked
package dev.formwork.support;

import org.jspecify.annotations.NullMarked;

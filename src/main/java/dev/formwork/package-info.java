/**
 * The application's entry point.
 */
@NullMarked
package dev.formwork;

import org.jspecify.annotations.NullMarked;

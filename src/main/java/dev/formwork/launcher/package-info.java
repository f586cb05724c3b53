/**
 * Starts the jar on a Java that can run it. This package alone is compiled for Java 17,
 * and it refers to no other.
 */
@NullMarked
package dev.formwork.launcher;

import org.jspecify.annotations.NullMarked;

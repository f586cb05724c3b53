/**
 * Loads language models and runs their forward pass.
 */
@NullMarked
package dev.formwork.model;

import org.jspecify.annotations.NullMarked;

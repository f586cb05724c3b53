/**
 * Turns text into tokens, and tokens into bytes and back into text.
 */
@NullMarked
package dev.formwork.text;

import org.jspecify.annotations.NullMarked;

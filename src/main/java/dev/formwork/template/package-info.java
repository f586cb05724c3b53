/**
 * Interprets the Jinja of chat templates, with the settings and the Python semantics that
 * {@code transformers} gives it. A template arrives with a downloaded model, so it is
 * untrusted: it can reach only the values that it is given, and its work is bounded.
 */
@NullMarked
package dev.formwork.template;

import org.jspecify.annotations.NullMarked;

/**
 * The symbols of a reply, with no grammar: how each token is spelled, where a byte stands
 * in JSON's syntax, and what the prompt shows about a quote or a backslash.
 */
@NullMarked
package dev.formwork.constraint.symbols;

import org.jspecify.annotations.NullMarked;

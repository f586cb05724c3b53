/**
 * Regular languages over Unicode code points: ECMA-262 patterns, and the minimal automata
 * that they compile to.
 */
@NullMarked
package dev.formwork.automaton;

import org.jspecify.annotations.NullMarked;

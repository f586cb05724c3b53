/**
 * Regular languages over Unicode code points: ECMA-262 patterns, and the minimal automata
 * that they compile to. The engine's other packages meter their work with its
 * {@link dev.formwork.automaton.WorkBudget} too.
 */
@NullMarked
package dev.formwork.automaton;

import org.jspecify.annotations.NullMarked;

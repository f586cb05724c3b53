/**
 * Compiles a normalised schema into rules, matches a document against them byte by byte,
 * and derives token masks and shortest endings from that.
 * <ul>
 * <li>Rules, which never change once compiled: start at {@code RuleCompiler} and
 * {@code ValueRule}.
 * <li>States, one for each place in a document: start at {@code ParseState}.
 * <li>Masks: start at {@code MaskWalk}.
 * <li>Endings: start at {@code EndingWriter}.
 * </ul>
 */
@NullMarked
package dev.formwork.grammar;

import org.jspecify.annotations.NullMarked;

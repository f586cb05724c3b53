/**
 * Matches a document byte by byte, and derives token masks and shortest endings from
 * that.
 */
@NullMarked
package dev.formwork.grammar;

import org.jspecify.annotations.NullMarked;

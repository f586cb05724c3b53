/**
 * Reads the text of a context-free grammar, in GBNF or Lark, into rules of one form.
 */
@NullMarked
package dev.formwork.cfg.syntax;

import org.jspecify.annotations.NullMarked;

/**
 * Token masks for any context-free grammar: a parser over lexers, which docs/engine.md
 * derives. {@link dev.formwork.cfg.ContextFreeGrammar} is the way in.
 */
@NullMarked
package dev.formwork.cfg;

import org.jspecify.annotations.NullMarked;

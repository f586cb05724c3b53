/**
 * Turns a request's messages, tools and schema into the tokens of a prompt, through the
 * model's chat template. Start at {@link dev.formwork.generation.prompt.PromptWriter}.
 */
@NullMarked
package dev.formwork.generation.prompt;

import org.jspecify.annotations.NullMarked;

/**
 * OpenAI's text completions: a raw prompt, with the constraints of chat.
 */
@NullMarked
package dev.formwork.openai.completions;

import org.jspecify.annotations.NullMarked;

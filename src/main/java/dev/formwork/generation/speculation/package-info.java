/**
 * Speculative decoding without a second model: guesses a reply's next tokens from the
 * grammar, the prompt and earlier replies, and decides how many guesses a pass should
 * verify. A guess can cost time, and never changes a token. For the model's thread only.
 */
@NullMarked
package dev.formwork.generation.speculation;

import org.jspecify.annotations.NullMarked;

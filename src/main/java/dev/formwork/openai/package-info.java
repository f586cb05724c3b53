/**
 * What OpenAI's routes share: their shapes of tools, formats, content and errors. It also
 * holds the routes that generate nothing: the list of models and the checks.
 */
@NullMarked
package dev.formwork.openai;

import org.jspecify.annotations.NullMarked;

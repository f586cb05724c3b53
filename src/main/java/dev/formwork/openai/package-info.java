/**
 * What OpenAI's routes share: the common request fields, their translation into a
 * generation request, and the error format. It also holds the two routes that generate
 * nothing, the list of models and the schema check.
 */
@NullMarked
package dev.formwork.openai;

import org.jspecify.annotations.NullMarked;

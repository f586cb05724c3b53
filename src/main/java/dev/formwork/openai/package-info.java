/**
 * Speaks OpenAI's protocol: routes, wire records, streams and errors.
 */
@NullMarked
package dev.formwork.openai;

import org.jspecify.annotations.NullMarked;

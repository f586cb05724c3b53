/** The chat completions route: its request, its reply and its stream of chunks. */
@NullMarked
package dev.formwork.openai.chat;

import org.jspecify.annotations.NullMarked;

/**
 * Turns a configured model id into a loaded model: chooses the backend, finds or
 * downloads the folder, and loads the tokenizer, the chat template and the network.
 */
@NullMarked
package dev.formwork.model.loading;

import org.jspecify.annotations.NullMarked;

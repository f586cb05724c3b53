/**
 * Anthropic's Messages API: its requests, content blocks, events and errors.
 */
@NullMarked
package dev.formwork.anthropic;

import org.jspecify.annotations.NullMarked;

/** The Responses route: its input items, its response object and its stream of events. */
@NullMarked
package dev.formwork.openai.responses;

import org.jspecify.annotations.NullMarked;

/** The Decisions route: its input, its three types of question and their answers. */
@NullMarked
package dev.formwork.openai.decisions;

import org.jspecify.annotations.NullMarked;

/** Checks the settings before anything starts, and says what is wrong in one message. */
@NullMarked
package dev.formwork.settings;

import org.jspecify.annotations.NullMarked;

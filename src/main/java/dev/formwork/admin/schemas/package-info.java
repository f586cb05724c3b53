/**
 * What a schema's author should know: which of its fields go wrong, and how often.
 */
@NullMarked
package dev.formwork.admin.schemas;

import org.jspecify.annotations.NullMarked;

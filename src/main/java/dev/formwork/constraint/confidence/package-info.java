/**
 * How far each value of a reply can be trusted, from the model's probabilities before the
 * mask, and the withholding of values that cannot.
 */
@NullMarked
package dev.formwork.constraint.confidence;

import org.jspecify.annotations.NullMarked;

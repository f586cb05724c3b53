/**
 * Chooses a string from a short closed list by the probability of each whole label,
 * corrected for the model's bias.
 */
@NullMarked
package dev.formwork.constraint.labels;

import org.jspecify.annotations.NullMarked;

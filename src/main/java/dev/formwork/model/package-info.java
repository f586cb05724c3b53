/**
 * What the rest of the server sees of a language model: its forward pass, its caches and
 * its chat format. The packages below this one load models and run them.
 */
@NullMarked
package dev.formwork.model;

import org.jspecify.annotations.NullMarked;

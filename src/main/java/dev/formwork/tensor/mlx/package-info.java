/**
 * Runs tensor operations on Apple's MLX, through hand-written bindings to mlx-c. Each
 * operation only adds to a graph, which MLX computes once for each forward pass.
 */
@NullMarked
package dev.formwork.tensor.mlx;

import org.jspecify.annotations.NullMarked;

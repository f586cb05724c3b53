package dev.formwork.tensor.mlx;

import java.lang.foreign.MemorySegment;
import java.util.List;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Weights;

/** Weights in MLX's memory. */
sealed interface MlxMatrix extends Matrix {

	/** {@code x} times the transpose of this matrix. */
	MlxArray project(Graph graph, MlxArray x);

	MlxArray takeRows(Graph graph, MlxArray indices);

	List<MlxArray> arrays();

	/**
	 * Copies weights, converted to the type of the activations. Left in another, they
	 * would make MLX widen every later result, and the caches with them, to 32 bits.
	 */
	static MlxMatrix copyOf(Weights weights, Graph graph, ElementType type) {
		int rows = weights.rows();
		int columns = weights.columns();
		return switch (weights) {
			case Weights.Dense dense -> {
				MlxArray values = copy(graph, dense.data(), dense.type(), type, rows, columns);
				yield new Dense(rows, columns, values, graph.transpose(values, 1, 0));
			}
			case Weights.Affine affine -> {
				int groups = columns / affine.groupSize();
				yield new Quantized(rows, columns,
						new Graph.Quantized(
								graph.array(affine.codes(), ElementType.UINT32, rows,
										columns * affine.bits() / Integer.SIZE),
								copy(graph, affine.scales(), affine.type(), type, rows, groups),
								copy(graph, affine.biases(), affine.type(), type, rows, groups), affine.groupSize(),
								affine.bits()));
			}
			case Weights.Mxfp4 mxfp4 -> new Quantized(rows, columns,
					new Graph.Quantized(
							graph.array(mxfp4.codes(), ElementType.UINT32, rows,
									columns * Weights.Mxfp4.BITS / Integer.SIZE),
							graph.array(mxfp4.exponents(), ElementType.UINT8, rows, columns / Weights.Mxfp4.GROUP_SIZE),
							null, Weights.Mxfp4.GROUP_SIZE, Weights.Mxfp4.BITS));
		};
	}

	private static MlxArray copy(Graph graph, MemorySegment data, FloatType from, ElementType to, int... shape) {
		return graph.cast(graph.array(data, ElementType.of(from), shape), to);
	}

	/** Both arrays are views of the same memory. */
	record Dense(int rows, int columns, MlxArray values, MlxArray transposed) implements MlxMatrix {

		@Override
		public MlxArray project(Graph graph, MlxArray x) {
			return graph.matmul(x, this.transposed);
		}

		@Override
		public MlxArray takeRows(Graph graph, MlxArray indices) {
			return graph.takeRows(this.values, indices);
		}

		@Override
		public List<MlxArray> arrays() {
			return List.of(this.values, this.transposed);
		}

	}

	record Quantized(int rows, int columns, Graph.Quantized parts) implements MlxMatrix {

		@Override
		public MlxArray project(Graph graph, MlxArray x) {
			return graph.quantizedMatmul(x, this.parts);
		}

		@Override
		public MlxArray takeRows(Graph graph, MlxArray indices) {
			return graph.dequantize(this.parts.map((array) -> graph.takeRows(array, indices)));
		}

		@Override
		public List<MlxArray> arrays() {
			return this.parts.arrays();
		}

	}

}

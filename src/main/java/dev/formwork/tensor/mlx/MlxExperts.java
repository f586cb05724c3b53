package dev.formwork.tensor.mlx;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.Weights;

/**
 * A layer's experts, stacked along a first axis as MLX's gathering products take them.
 */
sealed interface MlxExperts extends ExpertMatrices {

	/**
	 * Each row of {@code x}, which is {@code [routes, 1, columns]}, times the transpose
	 * of its expert's matrix.
	 * @param sorted whether the experts' indices ascend, for which a GPU has faster
	 * kernels
	 */
	MlxArray project(Graph graph, MlxArray x, MlxArray experts, boolean sorted);

	List<MlxArray> arrays();

	/**
	 * On a CPU, plain experts are held in float32, the one type that MLX gathers there.
	 */
	static MlxExperts copyOf(List<Weights> weights, Graph graph, ElementType activations, boolean gpu) {
		ElementType type = (!gpu && weights.getFirst() instanceof Weights.Dense) ? ElementType.FLOAT32 : activations;
		List<MlxMatrix> matrices = weights.stream().map((one) -> MlxMatrix.copyOf(one, graph, type)).toList();
		int rows = matrices.getFirst().rows();
		int columns = matrices.getFirst().columns();
		IntFunction<MlxArray> stack = (part) -> graph.reshape(
				graph.concatenate(matrices.stream().map((matrix) -> matrix.arrays().get(part)).toList(), 0),
				matrices.size(), rows, -1);
		return switch (matrices.getFirst()) {
			case MlxMatrix.Dense _ ->
				new Dense(rows, columns, graph.transpose(stack.apply(0), 0, 2, 1), type, activations);
			case MlxMatrix.Quantized first -> new Quantized(rows, columns,
					first.parts().withArrays(IntStream.range(0, first.arrays().size()).mapToObj(stack).toList()));
		};
	}

	record Dense(int rows, int columns, MlxArray transposed, ElementType stored,
			ElementType activations) implements MlxExperts {

		@Override
		public MlxArray project(Graph graph, MlxArray x, MlxArray experts, boolean sorted) {
			return graph.cast(graph.gatherMatmul(graph.cast(x, this.stored), this.transposed, experts, sorted),
					this.activations);
		}

		@Override
		public List<MlxArray> arrays() {
			return List.of(this.transposed);
		}

	}

	record Quantized(int rows, int columns, Graph.Quantized parts) implements MlxExperts {

		@Override
		public MlxArray project(Graph graph, MlxArray x, MlxArray experts, boolean sorted) {
			return graph.gatherQuantizedMatmul(x, this.parts, experts, sorted);
		}

		@Override
		public List<MlxArray> arrays() {
			return this.parts.arrays();
		}

	}

}

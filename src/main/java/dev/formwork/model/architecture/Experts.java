package dev.formwork.model.architecture;

import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.model.ModelException;
import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.checkpoint.Checkpoint;
import dev.formwork.model.checkpoint.Rearrangement;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.Routes;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.Weights;
import org.jspecify.annotations.Nullable;

/**
 * A mixture of experts: a router scores the experts for each token, and the token goes
 * through the gated feed-forward networks of only the best few.
 *
 * @param chosen how many experts each token goes to
 * @param renormalizes whether their weights are made to add up to 1
 * @param scales a further factor for each expert's weight, if there is one
 */
record Experts(Linear router, int chosen, boolean renormalizes, @Nullable Tensor scales, Projections projections,
		Gating gating) implements Mlp {

	Experts {
		if (chosen > router.weight().rows()) {
			throw new ModelException("config.json sends each token to " + chosen + " experts, but there are only "
					+ router.weight().rows());
		}
	}

	Experts(Linear router, int chosen, boolean renormalizes, @Nullable Tensor scales, Projections projections,
			Activation activation) {
		this(router, chosen, renormalizes, scales, projections, (scope, gate, up) -> scope.gate(activation, gate, up));
	}

	@Override
	public Tensor apply(Scope scope, Tensor x) {
		return apply(scope, x, x);
	}

	/**
	 * @param routedBy what the router sees, where that is normed otherwise than {@code x}
	 */
	Tensor apply(Scope scope, Tensor routedBy, Tensor x) {
		Routes routes = scope.route(this.router.apply(scope, routedBy), this.chosen, this.renormalizes, this.scales);
		Tensor routed = routes.dispatch(x);
		Tensor gated = this.gating.apply(scope, this.projections.gate().apply(routes, routed),
				this.projections.up().apply(routes, routed));
		return routes.combine(this.projections.down().apply(routes, gated));
	}

	interface Gating {

		Tensor apply(Scope scope, Tensor gate, Tensor up);

	}

	/**
	 * One of the three linear layers of every expert.
	 *
	 * @param biases the experts' biases side by side, if they have any
	 */
	record Projection(ExpertMatrices matrices, @Nullable Tensor biases) {

		Tensor apply(Routes routes, Tensor routed) {
			Tensor product = routes.linear(routed, this.matrices);
			return (this.biases != null) ? routes.addBias(product, this.biases) : product;
		}

	}

	/** The matrices of all the experts, from any of the layouts that checkpoints have. */
	record Projections(Projection gate, Projection up, Projection down) {

		/** As mlx-lm stores them: three tensors, each with all the experts. */
		static Projections stacked(Modules modules, String name, Shape shape) {
			Checkpoint checkpoint = modules.checkpoint();
			return read(shape,
					(part, rows,
							columns) -> new Projection(modules.experts(
									checkpoint.stackedMatrices(name + "." + part, shape.count(), rows, columns),
									Rearrangement.NONE), modules.bias(name + "." + part, shape.count(), rows)));
		}

		/** Three tensors for each expert, under its index. */
		static Projections separate(Modules modules, String name, Shape shape) {
			return unbiased(modules, shape, (part, rows, columns) -> IntStream.range(0, shape.count())
				.mapToObj((expert) -> modules.checkpoint().matrix(name + "." + expert + "." + part, rows, columns))
				.toList());
		}

		/** Two tensors, in the first of which each expert's gate lies above its "up". */
		static Projections fused(Modules modules, String gateAndUp, String down, Shape shape) {
			Checkpoint checkpoint = modules.checkpoint();
			return unbiased(modules, shape,
					(part, rows, columns) -> part.equals("down_proj")
							? checkpoint.stackedMatrices(down, shape.count(), rows, columns)
							: checkpoint.stackedMatrices(gateAndUp, shape.count(), 2 * rows, columns)
								.stream()
								.map((both) -> both.slice(part.equals("gate_proj") ? 0 : rows, rows))
								.toList());
		}

		private static Projections unbiased(Modules modules, Shape shape, Layout<List<Weights>> layout) {
			return read(shape, (part, rows, columns) -> new Projection(
					modules.experts(layout.read(part, rows, columns), Rearrangement.NONE), null));
		}

		private static Projections read(Shape shape, Layout<Projection> layout) {
			return new Projections(layout.read("gate_proj", shape.inner(), shape.width()),
					layout.read("up_proj", shape.inner(), shape.width()),
					layout.read("down_proj", shape.width(), shape.inner()));
		}

	}

	/**
	 * @param inner the width inside one expert
	 */
	record Shape(int count, int width, int inner) {
	}

	private interface Layout<T> {

		T read(String projection, int rows, int columns);

	}

}

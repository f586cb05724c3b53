package dev.formwork.tensor.mlx;

import java.util.stream.IntStream;

import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.Routes;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** Routes within the graph, so that a pass never waits for the device to choose them. */
final class MlxRoutes implements Routes {

	/**
	 * With fewer routes, sorting them by expert costs more than it saves. As in mlx-lm.
	 */
	private static final int LEAST_SORTED = 64;

	private final Graph graph;

	private final int tokens;

	private final int chosen;

	/** {@code [tokens, 1, chosen]}. */
	private final MlxArray weights;

	/** By row. */
	private final MlxArray experts;

	/** By row. */
	private final MlxArray tokenOfRow;

	/** The rows in the order of their tokens; null if they are in that order. */
	private final @Nullable MlxArray unsorting;

	MlxRoutes(Graph graph, Tensor logits, int chosen, boolean renormalizes, @Nullable Tensor scales) {
		this.graph = graph;
		this.tokens = logits.rows();
		this.chosen = chosen;
		MlxArray scores = MlxTensor.arrayOf(logits);
		MlxArray best = graph.slice(graph.argsort(scores), new int[] { 0, logits.columns() - chosen },
				new int[] { this.tokens, logits.columns() });
		MlxArray shares = renormalizes ? graph.softmax(graph.takeAlongLastAxis(scores, best))
				: graph.takeAlongLastAxis(graph.softmax(scores), best);
		if (scales != null) {
			shares = graph.multiply(shares, graph.takeRows(graph.reshape(MlxTensor.arrayOf(scales), -1), best));
		}
		this.weights = graph.reshape(shares, this.tokens, 1, chosen);
		MlxArray byToken = graph.reshape(best, -1);
		MlxArray owners = graph.integers(IntStream.range(0, routes()).map((route) -> route / chosen).toArray());
		MlxArray order = (routes() >= LEAST_SORTED) ? graph.argsort(byToken) : null;
		this.experts = (order != null) ? graph.takeRows(byToken, order) : byToken;
		this.tokenOfRow = (order != null) ? graph.takeRows(owners, order) : owners;
		this.unsorting = (order != null) ? graph.argsort(order) : null;
	}

	private int routes() {
		return this.tokens * this.chosen;
	}

	@Override
	public Tensor dispatch(Tensor x) {
		return new MlxTensor(this.graph.takeRows(MlxTensor.arrayOf(x), this.tokenOfRow), routes(), x.columns());
	}

	@Override
	public Tensor linear(Tensor routed, ExpertMatrices experts) {
		MlxArray x = this.graph.reshape(MlxTensor.arrayOf(routed), routes(), 1, routed.columns());
		MlxArray product = ((MlxExperts) experts).project(this.graph, x, this.experts, this.unsorting != null);
		return new MlxTensor(this.graph.reshape(product, routes(), experts.rows()), routes(), experts.rows());
	}

	@Override
	public Tensor addBias(Tensor routed, Tensor biases) {
		MlxArray byExpert = this.graph.reshape(MlxTensor.arrayOf(biases), -1, routed.columns());
		return new MlxTensor(this.graph.add(MlxTensor.arrayOf(routed), this.graph.takeRows(byExpert, this.experts)),
				routes(), routed.columns());
	}

	@Override
	public Tensor combine(Tensor routed) {
		MlxArray rows = MlxTensor.arrayOf(routed);
		rows = (this.unsorting != null) ? this.graph.takeRows(rows, this.unsorting) : rows;
		MlxArray sums = this.graph.matmul(this.weights, this.graph.reshape(rows, this.tokens, this.chosen, -1));
		return new MlxTensor(this.graph.reshape(sums, this.tokens, -1), this.tokens, routed.columns());
	}

}

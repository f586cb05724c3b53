package dev.formwork.tensor.jvm;

import java.util.Arrays;

import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.Routes;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Orders the routes by expert, so that a pass reads each expert's weights once. A token's
 * rows are added up from its best expert down, so its result is the same in any batch.
 */
final class JvmRoutes implements Routes {

	private final JvmScope scope;

	private final MatrixProduct product;

	private final int chosen;

	/** By {@code token * chosen + rank}. */
	private final float[] weights;

	/** The same. */
	private final int[] rows;

	/** By row. */
	private final int[] tokens;

	/** The same. */
	private final int[] experts;

	/** By expert, and one more: the row at which its routes begin. */
	private final int[] firstRows;

	JvmRoutes(JvmScope scope, MatrixProduct product, JvmTensor logits, int chosen, boolean renormalizes,
			@Nullable JvmTensor scales) {
		this.scope = scope;
		this.product = product;
		this.chosen = chosen;
		this.weights = new float[logits.rows() * chosen];
		this.firstRows = new int[logits.columns() + 1];
		int[] experts = new int[this.weights.length];
		for (int token = 0; token < logits.rows(); token++) {
			choose(Arrays.copyOfRange(logits.data(), logits.start(token), logits.start(token) + logits.columns()),
					renormalizes, token * chosen, experts);
		}
		for (int route = 0; route < experts.length; route++) {
			this.weights[route] *= (scales != null) ? scales.data()[experts[route]] : 1;
			this.firstRows[experts[route] + 1]++;
		}
		Arrays.parallelPrefix(this.firstRows, Integer::sum);
		int[] next = this.firstRows.clone();
		this.rows = new int[experts.length];
		this.tokens = new int[experts.length];
		this.experts = new int[experts.length];
		for (int route = 0; route < experts.length; route++) {
			this.rows[route] = next[experts[route]]++;
			this.tokens[this.rows[route]] = route / chosen;
			this.experts[this.rows[route]] = experts[route];
		}
	}

	/** Writes one token's experts and weights, from the route {@code first} on. */
	private void choose(float[] logits, boolean renormalizes, int first, int[] experts) {
		float[] left = logits.clone();
		for (int route = first; route < first + this.chosen; route++) {
			for (int expert = 1; expert < left.length; expert++) {
				experts[route] = (left[expert] > left[experts[route]]) ? expert : experts[route];
			}
			left[experts[route]] = Float.NEGATIVE_INFINITY;
		}
		float max = logits[experts[first]];
		float total = 0;
		for (int route = first; route < first + this.chosen; route++) {
			this.weights[route] = (float) Math.exp(logits[experts[route]] - max);
			total += this.weights[route];
		}
		for (int expert = 0; !renormalizes && expert < left.length; expert++) {
			total += (float) Math.exp(left[expert] - max);
		}
		for (int route = first; route < first + this.chosen; route++) {
			this.weights[route] /= total;
		}
	}

	@Override
	public Tensor dispatch(Tensor x) {
		return this.scope.selectRows(x, this.tokens);
	}

	@Override
	public Tensor linear(Tensor routed, ExpertMatrices experts) {
		JvmScope.requireEqual(routed.columns(), experts.columns());
		JvmTensor out = this.scope.allocate(routed.rows(), experts.rows());
		this.product.multiply((JvmTensor) routed, ((PanelExperts) experts).matrices(), this.firstRows, out);
		return out;
	}

	@Override
	public Tensor addBias(Tensor routed, Tensor biases) {
		int columns = routed.columns();
		JvmScope.requireEqual((this.firstRows.length - 1) * columns, biases.columns());
		JvmTensor out = this.scope.allocate(routed.rows(), columns);
		return this.scope.eachRow(out, JvmScope.LIGHT, (row) -> FloatLoops.add(((JvmTensor) routed).data(),
				out.start(row), ((JvmTensor) biases).data(), this.experts[row] * columns, out.data(), columns));
	}

	@Override
	public Tensor combine(Tensor routed) {
		JvmTensor from = (JvmTensor) routed;
		JvmTensor out = this.scope.allocate(this.rows.length / this.chosen, routed.columns());
		return this.scope.eachRow(out, JvmScope.LIGHT * this.chosen, (token) -> {
			Arrays.fill(out.data(), out.start(token), out.start(token + 1), 0);
			for (int route = token * this.chosen; route < (token + 1) * this.chosen; route++) {
				FloatLoops.addScaled(from.data(), from.start(this.rows[route]), this.weights[route], out.data(),
						out.start(token), out.stride());
			}
		});
	}

}

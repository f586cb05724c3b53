package dev.formwork.tensor;

import java.util.function.ToDoubleBiFunction;

/** The operations as their formulas read, in doubles. Tensors are given row after row. */
final class PlainMath {

	private PlainMath() {
	}

	static float[] table(int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
		float[] values = new float[rows * columns];
		for (int i = 0; i < values.length; i++) {
			values[i] = (float) element.applyAsDouble(i / columns, i % columns);
		}
		return values;
	}

	static float[] linear(float[] x, Weights weights) {
		int width = weights.columns();
		float[] plain = table(weights.rows(), width, weights::get);
		return table(x.length / width, weights.rows(),
				(row, output) -> dot(x, row * width, plain, output * width, width));
	}

	static double activate(Activation activation, double x) {
		return switch (activation) {
			case SILU -> x / (1 + Math.exp(-x));
			case GELU_TANH -> x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x))) / 2;
		};
	}

	static float[] rmsNorm(float[] x, float[] weight, double epsilon) {
		int width = weight.length;
		return table(x.length / width, width, (run, i) -> x[run * width + i] * weight[i]
				/ Math.sqrt(dot(x, run * width, x, run * width, width) / width + epsilon));
	}

	static float[] rope(float[] x, Rope rope, int[] positions) {
		int columns = x.length / positions.length;
		int half = rope.headSize() / 2;
		return table(positions.length, columns, (row, column) -> {
			double angle = (double) positions[row] * rope.frequency(column % half);
			int at = row * columns + column;
			double partner = (column % rope.headSize() < half) ? -x[at + half] : x[at - half];
			return x[at] * Math.cos(angle) + partner * Math.sin(angle);
		});
	}

	/** One row of queries at a position, over one sequence's keys and values. */
	static float[] attend(float[] query, int position, float[] keys, float[] values, int heads, int headSize,
			double scale, int window) {
		int sharing = query.length / headSize / heads;
		float[] out = new float[query.length];
		for (int head = 0; head < heads * sharing; head++) {
			double total = 0;
			double[] mixed = new double[headSize];
			for (int seen = position; seen >= 0 && position - seen < window; seen--) {
				int at = (seen * heads + head / sharing) * headSize;
				double weight = Math.exp(scale * dot(query, head * headSize, keys, at, headSize));
				total += weight;
				for (int i = 0; i < headSize; i++) {
					mixed[i] += weight * values[at + i];
				}
			}
			for (int i = 0; i < headSize; i++) {
				out[head * headSize + i] = (float) (mixed[i] / total);
			}
		}
		return out;
	}

	/**
	 * Each row has a token's queries, keys, values, steps and strengths, in that order.
	 */
	static float[] deltaRule(float[] x, DeltaRule rule) {
		int keyWidth = rule.keyHeads() * rule.keySize();
		int valueWidth = rule.valueHeads() * rule.valueSize();
		int columns = 2 * keyWidth + valueWidth + 2 * rule.valueHeads();
		float[] out = new float[x.length / columns * valueWidth];
		for (int column = 0; column < valueWidth; column++) {
			int head = column / rule.valueSize();
			float[] state = new float[rule.keySize()];
			for (int row = 0; row < x.length / columns; row++) {
				int query = row * columns + head / rule.sharing() * rule.keySize();
				int step = row * columns + 2 * keyWidth + valueWidth + head;
				double decay = Math.exp(-rule.rate(head) * Math.log1p(Math.exp(x[step] + rule.stepBias(head))));
				double remembered = decay * dot(state, 0, x, query + keyWidth, state.length);
				double delta = (x[row * columns + 2 * keyWidth + column] - remembered)
						/ (1 + Math.exp(-x[step + rule.valueHeads()]));
				for (int i = 0; i < state.length; i++) {
					state[i] = (float) (decay * state[i] + delta * x[query + keyWidth + i]);
				}
				out[row * valueWidth + column] = (float) dot(state, 0, x, query, state.length);
			}
		}
		return out;
	}

	private static double dot(float[] a, int aAt, float[] b, int bAt, int count) {
		double sum = 0;
		for (int i = 0; i < count; i++) {
			sum += (double) a[aAt + i] * b[bAt + i];
		}
		return sum;
	}

}

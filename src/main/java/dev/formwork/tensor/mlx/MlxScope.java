package dev.formwork.tensor.mlx;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Logits;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.RecurrentState;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Routes;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

import static dev.formwork.tensor.mlx.MlxTensor.arrayOf;

/** Records one forward pass as a graph, and has MLX compute it in one go. */
final class MlxScope implements Scope {

	private final MlxBackend backend;

	private final Graph graph;

	private final Graph shared;

	private final MlxAttention attention;

	private final MlxRecurrence recurrence;

	MlxScope(MlxBackend backend, Graph graph) {
		this.backend = backend;
		this.graph = graph;
		this.shared = graph.sibling();
		this.attention = new MlxAttention(backend, graph, this.shared);
		this.recurrence = new MlxRecurrence(backend, graph);
	}

	@Override
	public Tensor tensor(float[] values, int rows, int columns) {
		return new MlxTensor(this.graph.cast(this.graph.floats(values, rows, columns), this.backend.type()), rows,
				columns);
	}

	@Override
	public Tensor embed(Matrix table, int[] ids) {
		MlxArray rows = ((MlxMatrix) table).takeRows(this.graph, indices(ids, table.rows()));
		// MXFP4 is dequantized to bfloat16, whatever the model computes in.
		return new MlxTensor(this.graph.cast(rows, this.backend.type()), ids.length, table.columns());
	}

	@Override
	public Tensor linear(Tensor x, Matrix weights) {
		return new MlxTensor(((MlxMatrix) weights).project(this.graph, arrayOf(x)), x.rows(), weights.rows());
	}

	@Override
	public Tensor add(Tensor x, Tensor y) {
		return like(x, this.graph.add(arrayOf(x), arrayOf(y)));
	}

	@Override
	public Tensor scale(Tensor x, float factor) {
		return like(x, this.graph.multiply(arrayOf(x), this.backend.constants().scalar(factor)));
	}

	@Override
	public Tensor gate(Activation activation, Tensor gate, Tensor x) {
		MlxArray input = arrayOf(gate);
		MlxArray logit = switch (activation) {
			case SILU -> input;
			case GELU_TANH -> {
				MlxArray square = this.graph.multiply(input, input);
				yield this.graph.multiply(input,
						this.graph.add(
								this.graph.multiply(square, this.backend.constants().scalar(Activation.GELU_CUBIC)),
								this.backend.constants().scalar(Activation.GELU_LINEAR)));
			}
		};
		return like(x, this.graph.multiply(this.graph.multiply(this.graph.sigmoid(logit), input), arrayOf(x)));
	}

	@Override
	public Tensor clampedGate(Tensor gate, Tensor x, float sharpness, float limit) {
		MlxArray capped = this.graph.clip(arrayOf(gate), null, this.backend.constants().scalar(limit));
		MlxArray clamped = this.graph.clip(arrayOf(x), this.backend.constants().scalar(-limit),
				this.backend.constants().scalar(limit));
		MlxArray openness = this.graph.sigmoid(this.graph.multiply(capped, this.backend.constants().scalar(sharpness)));
		return like(x, this.graph.multiply(this.graph.multiply(capped, openness),
				this.graph.add(clamped, this.backend.constants().scalar(1))));
	}

	@Override
	public Tensor multiply(Tensor x, Tensor y) {
		return like(x, this.graph.multiply(arrayOf(x), arrayOf(y)));
	}

	@Override
	public Tensor sigmoid(Tensor x) {
		return like(x, this.graph.sigmoid(arrayOf(x)));
	}

	@Override
	public Tensor rmsNorm(Tensor x, int width, @Nullable Tensor weight, float epsilon) {
		MlxArray factors = (weight != null) ? this.graph.reshape(arrayOf(weight), width) : null;
		if (width == x.columns()) {
			return like(x, this.graph.rmsNorm(arrayOf(x), factors, epsilon));
		}
		MlxArray normed = this.graph.rmsNorm(this.graph.reshape(arrayOf(x), -1, width), factors, epsilon);
		return like(x, this.graph.reshape(normed, x.rows(), x.columns()));
	}

	@Override
	public Tensor rope(Tensor x, Rope rope, List<Span> spans) {
		return like(x, this.attention.rope(x, rope, spans));
	}

	@Override
	public void store(Tensor keys, Tensor values, List<Span> spans, List<KvCache> caches) {
		this.attention.store(keys, values, spans, caches);
	}

	@Override
	public Tensor attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window) {
		return like(queries, this.attention.attend(queries, spans, caches, scale, window, null));
	}

	@Override
	public Tensor attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window,
			Tensor sinks) {
		return like(queries, this.attention.attend(queries, spans, caches, scale, window, sinks));
	}

	@Override
	public Tensor convolve(Tensor x, Convolution convolution, List<Span> spans, List<RecurrentState> states) {
		return like(x, this.recurrence.convolve(x, convolution, spans, states));
	}

	@Override
	public Tensor deltaRule(DeltaRule.Inputs inputs, DeltaRule rule, List<Span> spans, List<RecurrentState> states) {
		return like(inputs.values(), this.recurrence.deltaRule(inputs, rule, spans, states));
	}

	@Override
	public Routes route(Tensor logits, int chosen, boolean renormalizes, @Nullable Tensor scales) {
		return new MlxRoutes(this.graph, logits, chosen, renormalizes, scales);
	}

	@Override
	public Tensor selectRows(Tensor x, int[] rows) {
		return new MlxTensor(this.graph.takeRows(arrayOf(x), indices(rows, x.rows())), rows.length, x.columns());
	}

	@Override
	public Tensor sliceColumns(Tensor x, int first, int count) {
		Objects.checkFromIndexSize(first, count, x.columns());
		return new MlxTensor(
				this.graph.slice(arrayOf(x), new int[] { 0, first }, new int[] { x.rows(), first + count }), x.rows(),
				count);
	}

	@Override
	public void keepOnly(Tensor... tensors) {
		this.graph.keepOnly(Arrays.stream(tensors).map(MlxTensor::arrayOf).toList());
	}

	@Override
	public Logits logits(Tensor x, Matrix head) {
		return logitsOf(this.graph.readable(arrayOf(linear(x, head))), x.rows(), head.rows());
	}

	/** In float32, with {@code tanh(y)} as {@code 2 * sigmoid(2 * y) - 1}. */
	@Override
	public Logits cappedLogits(Tensor x, Matrix head, float cap) {
		MlxArray scores = this.graph.cast(arrayOf(linear(x, head)), ElementType.FLOAT32);
		MlxArray sigmoid = this.graph.sigmoid(this.graph.multiply(scores, exactly(2 / cap)));
		return logitsOf(
				this.graph.readable(this.graph.subtract(this.graph.multiply(sigmoid, exactly(2 * cap)), exactly(cap))),
				x.rows(), head.rows());
	}

	private MlxArray exactly(float value) {
		return this.backend.constants().floats(List.of(value, "float32"), (_) -> value, 1);
	}

	@Override
	public void startEvaluating(Tensor x) {
		List<MlxArray> outputs = writtenArrays();
		outputs.add(arrayOf(x));
		this.graph.startEvaluating(outputs);
	}

	private Logits logitsOf(MlxArray scores, int rows, int width) {
		// MLX reuses an intermediate result's memory only if no handle is left.
		this.graph.keepOnly(List.of(scores));
		List<MlxArray> outputs = writtenArrays();
		outputs.add(scores);
		this.graph.startEvaluating(outputs);
		return (wanted, destinations) -> {
			MemorySegment data = this.graph.await(scores, (long) rows * width);
			for (int row = 0; row < rows; row++) {
				if (wanted[row] == null || wanted[row].length > 0) {
					MemorySegment.copy(data, ValueLayout.JAVA_FLOAT, (long) row * width * Float.BYTES,
							destinations[row], 0, width);
				}
			}
		};
	}

	/**
	 * Waits for the work, so that a long prompt's chunks do not queue up, each holding
	 * its memory, ahead of other sequences' steps.
	 */
	@Override
	public void evaluate() {
		this.graph.keepOnly(List.of());
		this.graph.evaluate(writtenArrays());
	}

	private List<MlxArray> writtenArrays() {
		List<MlxArray> arrays = new ArrayList<>(this.attention.writtenArrays());
		arrays.addAll(this.recurrence.writtenArrays());
		return arrays;
	}

	@Override
	public float[] read(Tensor x) {
		return this.graph.read(arrayOf(x), Math.multiplyExact(x.rows(), x.columns()));
	}

	@Override
	public void close() {
		this.graph.close();
		this.shared.close();
		this.backend.forget(this);
	}

	private MlxArray indices(int[] indices, int limit) {
		for (int index : indices) {
			Objects.checkIndex(index, limit);
		}
		return this.graph.integers(indices);
	}

	private static Tensor like(Tensor shape, MlxArray array) {
		return new MlxTensor(array, shape.rows(), shape.columns());
	}

}

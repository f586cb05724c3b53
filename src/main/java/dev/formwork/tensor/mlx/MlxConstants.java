package dev.formwork.tensor.mlx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.Rope;

/** The small arrays that operations need, each made at its first use and then kept. */
final class MlxConstants {

	private final Function<Function<Graph, MlxArray>, MlxArray> permanently;

	private final ElementType activations;

	private final Map<Object, MlxArray> arrays = new HashMap<>();

	/**
	 * @param permanently makes an array that lives as long as the backend
	 */
	MlxConstants(Function<Function<Graph, MlxArray>, MlxArray> permanently, ElementType activations) {
		this.permanently = permanently;
		this.activations = activations;
	}

	/**
	 * A number in the activations' type. One of another type would make MLX promote the
	 * result to a wider type.
	 */
	MlxArray scalar(float value) {
		return array(value, this.activations, (_) -> value, 1);
	}

	/**
	 * The reciprocals of the frequencies, which MLX calls {@code freqs}. An infinite one
	 * leaves its pair unrotated.
	 */
	MlxArray periods(Rope rope) {
		return floats(List.of(rope, "periods"), (pair) -> 1 / rope.frequency(pair), rope.pairs());
	}

	/** A factor for each column of a head. */
	MlxArray amplitudes(Rope rope) {
		return array(List.of(rope, "amplitudes"), this.activations,
				(column) -> (column < 2 * rope.pairs()) ? rope.amplitude() : 1, rope.headSize());
	}

	MlxArray weights(Convolution convolution) {
		int taps = convolution.taps();
		return array(convolution, this.activations, (i) -> convolution.tap(i % taps)[i / taps], convolution.columns(),
				taps, 1);
	}

	MlxArray stepBiases(DeltaRule rule) {
		return floats(List.of(rule, "biases"), rule::stepBias, rule.valueHeads());
	}

	MlxArray negatedRates(DeltaRule rule) {
		return floats(List.of(rule, "rates"), (head) -> -rule.rate(head), rule.valueHeads());
	}

	/**
	 * An array in float32.
	 * @param key tells it from every other constant
	 */
	MlxArray floats(Object key, IntToDoubleFunction valueAt, int... shape) {
		return array(key, ElementType.FLOAT32, valueAt, shape);
	}

	private MlxArray array(Object key, ElementType type, IntToDoubleFunction valueAt, int... shape) {
		return this.arrays.computeIfAbsent(key, (_) -> {
			float[] values = new float[IntStream.of(shape).reduce(1, Math::multiplyExact)];
			for (int i = 0; i < values.length; i++) {
				values[i] = (float) valueAt.applyAsDouble(i);
			}
			return this.permanently.apply((graph) -> graph.cast(graph.floats(values, shape), type));
		});
	}

}

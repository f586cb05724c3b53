package dev.formwork.tensor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.tensor.PlainMath.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/** Every operation on every backend against its formula, at sizes that fit no vector. */
@ParameterizedClass
@EnumSource(TestBackends.class)
class BackendConformanceTest {

	private static final int NO_WINDOW = Integer.MAX_VALUE;

	private final RandomWeights random = new RandomWeights(11);

	@Parameter
	TestBackends kind;

	private Backend backend;

	@BeforeEach
	void open() {
		this.backend = this.kind.open(FloatType.F32);
	}

	@AfterEach
	void close() {
		if (this.backend != null) {
			this.backend.close();
		}
	}

	@ParameterizedTest
	@CsvSource({ "BF16, 1, 1", "BF16, 131, 37", "F16, 67, 130", "F32, 33, 65" })
	void denseMatrices(FloatType type, int rows, int columns) {
		checkMatrix(this.random.dense(rows, columns, type));
	}

	@ParameterizedTest
	@CsvSource({ "4, 32, BF16, 131, 96", "4, 64, F16, 67, 192", "4, 128, F32, 5, 256", "8, 32, F16, 33, 32",
			"8, 64, BF16, 131, 128", "8, 128, F32, 17, 384", "2, 64, BF16, 9, 64", "3, 32, BF16, 9, 96",
			"5, 64, BF16, 9, 128", "6, 128, BF16, 9, 128" })
	void affineMatrices(int bits, int groupSize, FloatType type, int rows, int columns) {
		checkMatrix(this.random.affine(rows, columns, bits, groupSize, type));
	}

	@ParameterizedTest
	@CsvSource({ "5, 32", "131, 96" })
	void mxfp4Matrices(int rows, int columns) {
		checkMatrix(this.random.mxfp4(rows, columns));
	}

	private void checkMatrix(Weights weights) {
		Matrix matrix = this.backend.matrix(weights);
		try (Scope scope = this.backend.openScope()) {
			int[] ids = { weights.rows() - 1, 0, weights.rows() / 2, 0 };
			assertClose(scope.read(scope.embed(matrix, ids)),
					table(ids.length, weights.columns(), (row, column) -> weights.get(ids[row], column)), 1e-6f);
			for (int tokens : new int[] { 1, 2, 3, 5, 7, 50 }) {
				float[] x = this.random.floats(tokens * weights.columns());
				assertClose(scope.read(scope.linear(scope.tensor(x, tokens, weights.columns()), matrix)),
						PlainMath.linear(x, weights), 2e-4f);
			}
		}
	}

	/** 40 tokens make enough routes for MLX to sort them. */
	@ParameterizedTest
	@CsvSource({ "0, 1, true", "0, 40, false", "4, 3, false", "8, 40, true" })
	void eachTokenGetsTheWeightedSumOfItsBestExperts(int bits, int tokens, boolean renormalizes) {
		int count = 7;
		int chosen = 3;
		List<Weights> experts = Stream
			.<Weights>generate(() -> (bits == 0) ? this.random.dense(37, 64, FloatType.BF16)
					: this.random.affine(37, 64, bits, 32, FloatType.F16))
			.limit(count)
			.toList();
		float[] x = this.random.floats(tokens * 64);
		float[] logits = this.random.floats(tokens * count);
		float[] scales = this.random.floats(count);
		float[] biases = this.random.floats(count * 37);
		List<float[]> products = experts.stream().map((weights) -> PlainMath.linear(x, weights)).toList();
		float[] expected = table(tokens, 37, (token, column) -> {
			List<Integer> ranked = IntStream.range(0, count)
				.boxed()
				.sorted(Comparator.comparingDouble((expert) -> -logits[token * count + expert]))
				.toList();
			ToDoubleFunction<Integer> odds = (expert) -> Math.exp(logits[token * count + expert]);
			return ranked.stream()
				.limit(chosen)
				.mapToDouble((expert) -> odds.applyAsDouble(expert) * scales[expert]
						* (products.get(expert)[token * 37 + column] + biases[expert * 37 + column]))
				.sum() / ranked.stream().limit(renormalizes ? chosen : count).mapToDouble(odds).sum();
		});
		ExpertMatrices matrices = this.backend.experts(experts);
		Tensor factors = this.backend.constant(scales);
		try (Scope scope = this.backend.openScope()) {
			Routes routes = scope.route(scope.tensor(logits, tokens, count), chosen, renormalizes, factors);
			Tensor routed = routes.linear(routes.dispatch(scope.tensor(x, tokens, 64)), matrices);
			assertClose(scope.read(routes.combine(routes.addBias(routed, this.backend.constant(biases)))), expected,
					2e-4f);
		}
	}

	@Test
	void addsAndScales() {
		float[] x = this.random.floats(3 * 37);
		float[] y = this.random.floats(3 * 37);
		Tensor bias = this.backend.constant(Arrays.copyOf(y, 37));
		try (Scope scope = this.backend.openScope()) {
			Tensor tensor = scope.tensor(x, 3, 37);
			assertClose(scope.read(scope.add(tensor, scope.tensor(y, 3, 37))),
					table(3, 37, (row, i) -> x[row * 37 + i] + y[row * 37 + i]), 1e-6f);
			assertClose(scope.read(scope.add(tensor, bias)), table(3, 37, (row, i) -> x[row * 37 + i] + y[i]), 1e-6f);
			assertClose(scope.read(scope.scale(tensor, -1.5f)), table(3, 37, (row, i) -> x[row * 37 + i] * -1.5),
					1e-6f);
			assertThat(scope.read(tensor)).isEqualTo(x);
		}
	}

	@ParameterizedTest
	@EnumSource
	void gates(Activation activation) {
		float[] gate = table(1, 2 * 67, (_, i) -> (i - 67) * ((i % 5 == 0) ? 3 : 0.1));
		float[] x = this.random.floats(gate.length);
		try (Scope scope = this.backend.openScope()) {
			assertClose(scope.read(scope.gate(activation, scope.tensor(gate, 2, 67), scope.tensor(x, 2, 67))),
					table(1, gate.length, (_, i) -> PlainMath.activate(activation, gate[i]) * x[i]), 1e-4f);
		}
	}

	@Test
	void aClampedGateCapsTheGateAboveAndTheInputOnBothSides() {
		float[] gate = table(1, 2 * 67, (_, i) -> (i - 67) * 0.2);
		float[] x = table(1, gate.length, (_, i) -> i % 21 - 10);
		try (Scope scope = this.backend.openScope()) {
			assertClose(scope.read(scope.clampedGate(scope.tensor(gate, 2, 67), scope.tensor(x, 2, 67), 1.7f, 7)),
					table(1, gate.length, (_, i) -> PlainMath.activate(Activation.SILU, 1.7 * Math.min(gate[i], 7))
							/ 1.7 * (Math.clamp(x[i], -7, 7) + 1)),
					1e-4f);
		}
	}

	@Test
	void multipliesByASigmoid() {
		float[] x = this.random.floats(3 * 37);
		float[] y = table(3, 37, (row, i) -> (i - 18) * row * 3 + row - 1);
		try (Scope scope = this.backend.openScope()) {
			Tensor tensor = scope.tensor(x, 3, 37);
			Tensor factors = scope.sigmoid(scope.tensor(y, 3, 37));
			assertClose(scope.read(scope.multiply(tensor, factors)),
					table(3, 37, (row, i) -> x[row * 37 + i] / (1 + Math.exp(-y[row * 37 + i]))), 1e-5f);
			assertClose(scope.read(scope.multiply(tensor, scope.sliceColumns(factors, 18, 1))),
					table(3, 37, (row, i) -> x[row * 37 + i] / (1 + Math.exp(1 - row))), 1e-5f);
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 7, 35, 70 })
	void normsRunsOfColumns(int width) {
		float[] x = this.random.floats(3 * 70);
		float[] weight = this.random.floats(width);
		Tensor constant = this.backend.constant(weight);
		try (Scope scope = this.backend.openScope()) {
			Tensor tensor = scope.tensor(x, 3, 70);
			assertClose(scope.read(scope.rmsNorm(tensor, width, constant, 0.1f)), PlainMath.rmsNorm(x, weight, 0.1),
					1e-5f);
			assertClose(scope.read(scope.rmsNorm(tensor, width, null, 1e-6f)),
					PlainMath.rmsNorm(x, table(1, width, (_, _) -> 1), 1e-6), 1e-5f);
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 6, 40 })
	void turnsEachSpanFromItsOwnPosition(int headSize) {
		Rope rope = new Rope(table(1, headSize / 2, (_, pair) -> (pair == 2) ? 0 : Math.pow(0.7, pair)));
		float[] x = this.random.floats(5 * 3 * headSize);
		try (Scope scope = this.backend.openScope()) {
			Tensor tensor = scope.tensor(x, 5, 3 * headSize);
			assertClose(scope.read(scope.rope(tensor, rope, List.of(new Span(0, 3), new Span(300, 1), new Span(7, 1)))),
					PlainMath.rope(x, rope, new int[] { 0, 1, 2, 300, 7 }), 3e-4f);
			assertClose(scope.read(scope.rope(tensor, rope, List.of(new Span(9, 5)))),
					PlainMath.rope(x, rope, new int[] { 9, 10, 11, 12, 13 }), 3e-4f);
		}
	}

	@Test
	void selectsRowsAndColumns() {
		float[] x = this.random.floats(4 * 70);
		int[] rows = { 3, 0, 3 };
		try (Scope scope = this.backend.openScope()) {
			assertThat(scope.read(scope.sliceColumns(scope.selectRows(scope.tensor(x, 4, 70), rows), 59, 9)))
				.isEqualTo(table(3, 9, (row, i) -> x[rows[row] * 70 + 59 + i]));
		}
	}

	@Test
	void keptTensorsOutliveTheirInputs() {
		float[] x = this.random.floats(9);
		try (Scope scope = this.backend.openScope()) {
			Tensor tensor = scope.tensor(x, 1, 9);
			for (int i = 0; i < 5; i++) {
				tensor = scope.add(scope.scale(tensor, 3), scope.scale(tensor, -1));
				scope.keepOnly(tensor, tensor);
			}
			assertClose(scope.read(tensor), table(1, 9, (_, i) -> 32 * x[i]), 1e-4f);
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void logitsOfChosenTokensEqualThoseOfAll(boolean quantized) {
		Weights weights = quantized ? this.random.affine(2051, 32, 4, 32, FloatType.BF16)
				: this.random.dense(2051, 32, FloatType.BF16);
		Matrix head = this.backend.matrix(weights);
		float[] x = this.random.floats(4 * 32);
		int[][] wanted = { { 2050, 3, 700 }, null, {}, new Random(1).ints(300, 0, 2051).toArray() };
		float[][] rows = new float[4][2051];
		try (Scope scope = this.backend.openScope()) {
			scope.logits(scope.tensor(x, 4, 32), head).read(wanted, rows);
		}
		float[] expected = PlainMath.linear(x, weights);
		assertClose(rows[1], Arrays.copyOfRange(expected, 2051, 2 * 2051), 1e-4f);
		for (int row : new int[] { 0, 3 }) {
			for (int id : wanted[row]) {
				assertThat(rows[row][id]).isCloseTo(expected[row * 2051 + id], within(1e-4f));
			}
		}
	}

	@ParameterizedTest
	@CsvSource({ "1, 1, 6, " + NO_WINDOW, "2, 3, 10, " + NO_WINDOW, "1, 5, 80, 7", "2, 1, 16, 70", "1, 2, 8, 1" })
	void attendsOverRaggedBatchesAsCachesGrow(int heads, int sharing, int headSize, int window) {
		Sequence first = new Sequence(heads, headSize);
		Sequence second = new Sequence(heads, headSize);
		step(sharing, window, List.of(first), 5);
		step(sharing, window, List.of(second, first), 63, 1);
		step(sharing, window, List.of(first, second), 1, 1);
		step(sharing, window, List.of(first, second), 2, 1);
		step(sharing, window, List.of(first, second), 1, 200);
		step(sharing, window, List.of(second), 1);
		first.cache.close();
		second.cache.close();
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 30, 64, 70 })
	void aCopiedPrefixIsIndependent(int length) {
		Sequence original = new Sequence(2, 8);
		step(1, NO_WINDOW, List.of(original), 70);
		Sequence copy = original.prefix(original.cache.copyPrefix(length), length);
		step(1, NO_WINDOW, List.of(copy, original), 3, 2);
		step(1, NO_WINDOW, List.of(original, copy), 1, 1);
		original.cache.close();
		original.cache.close();
		Sequence successor = new Sequence(2, 8);
		step(1, NO_WINDOW, List.of(successor, copy), 70, 1);
		successor.cache.close();
		copy.cache.close();
	}

	@Test
	void aCacheCanBeWrittenAgainFromAnEarlierPosition() {
		Sequence original = new Sequence(1, 8);
		step(2, NO_WINDOW, List.of(original), 70);
		Sequence copy = original.prefix(original.cache.copyPrefix(70), 70);
		Sequence rewound = original.prefix(original.cache, 10);
		step(2, NO_WINDOW, List.of(rewound, copy), 4, 1);
		rewound.cache.close();
		copy.cache.close();
	}

	@Test
	void aPassWithoutLogitsStillFillsItsCaches() {
		Sequence sequence = new Sequence(1, 8);
		try (Scope scope = this.backend.openScope()) {
			store(scope, List.of(sequence), 9);
			scope.keepOnly();
			scope.evaluate();
		}
		step(1, NO_WINDOW, List.of(sequence), 1);
		sequence.cache.close();
	}

	@Test
	void cacheBytesCoverSixteenBitsForEachNumber() {
		for (int tokens : new int[] { 1, 65, 1000 }) {
			assertThat(this.backend.cacheBytes(3, 64, tokens)).isGreaterThanOrEqualTo(3L * 64 * 2 * 2 * tokens);
		}
	}

	/** Appends random rows to each sequence, and checks the attention of each row. */
	private void step(int sharing, int window, List<Sequence> sequences, int... rows) {
		int heads = sequences.getFirst().heads;
		int headSize = sequences.getFirst().headSize;
		int width = heads * sharing * headSize;
		int total = Arrays.stream(rows).sum();
		float scale = (float) (1.5 / Math.sqrt(headSize));
		float[] queries = this.random.floats(total * width);
		try (Scope scope = this.backend.openScope()) {
			List<Span> spans = store(scope, sequences, rows);
			float[] actual = scope
				.read(scope.attend(scope.tensor(queries, total, width), spans, caches(sequences), scale, window));
			scope.evaluate();
			int at = 0;
			for (int i = 0; i < spans.size(); i++) {
				Sequence sequence = sequences.get(i);
				for (int position = spans.get(i).position(); position < spans.get(i).end(); position++, at += width) {
					assertClose(Arrays.copyOfRange(actual, at, at + width),
							PlainMath.attend(Arrays.copyOfRange(queries, at, at + width), position, sequence.keys,
									sequence.values, heads, headSize, scale, window),
							5e-4f);
				}
			}
		}
	}

	private List<Span> store(Scope scope, List<Sequence> sequences, int... rows) {
		int width = sequences.getFirst().heads * sequences.getFirst().headSize;
		int total = Arrays.stream(rows).sum();
		float[] keys = this.random.floats(total * width);
		float[] values = this.random.floats(total * width);
		List<Span> spans = new ArrayList<>();
		int at = 0;
		for (int i = 0; i < rows.length; i++) {
			Sequence sequence = sequences.get(i);
			spans.add(new Span(sequence.keys.length / width, rows[i]));
			sequence.keys = append(sequence.keys, keys, at, rows[i] * width);
			sequence.values = append(sequence.values, values, at, rows[i] * width);
			at += rows[i] * width;
		}
		scope.store(scope.tensor(keys, total, width), scope.tensor(values, total, width), spans, caches(sequences));
		return spans;
	}

	private static List<KvCache> caches(List<Sequence> sequences) {
		return sequences.stream().map((sequence) -> sequence.cache).toList();
	}

	private static float[] append(float[] head, float[] source, int at, int count) {
		float[] joined = Arrays.copyOf(head, head.length + count);
		System.arraycopy(source, at, joined, head.length, count);
		return joined;
	}

	private static void assertClose(float[] actual, float[] expected, float tolerance) {
		assertThat(actual).containsExactly(expected, within(tolerance));
	}

	/** A cache, and beside it what it ought to hold. */
	private final class Sequence {

		private final int heads;

		private final int headSize;

		private final KvCache cache;

		private float[] keys = {};

		private float[] values = {};

		Sequence(int heads, int headSize) {
			this(heads, headSize, BackendConformanceTest.this.backend.newCache(heads, headSize));
		}

		private Sequence(int heads, int headSize, KvCache cache) {
			this.heads = heads;
			this.headSize = headSize;
			this.cache = cache;
		}

		Sequence prefix(KvCache cache, int length) {
			Sequence prefix = new Sequence(this.heads, this.headSize, cache);
			prefix.keys = Arrays.copyOf(this.keys, length * this.heads * this.headSize);
			prefix.values = Arrays.copyOf(this.values, length * this.heads * this.headSize);
			return prefix;
		}

	}

}

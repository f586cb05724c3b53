package dev.formwork.tensor;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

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

/** The recurrent operations on every backend, against their formulas. */
@ParameterizedClass
@EnumSource(TestBackends.class)
class RecurrenceConformanceTest {

	/** How two sequences of 140 tokens are cut into the passes that they share. */
	private static final int[][] PASSES = { { 1, 2 }, { 131, 1 }, { 1, 64 }, { 7, 73 } };

	private static final int TOKENS = 140;

	private final RandomWeights random = new RandomWeights(3);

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
	@ValueSource(ints = { 2, 4 })
	void aConvolutionGoesOnAcrossPasses(int taps) {
		int columns = 37;
		float[] weights = this.random.floats(columns * taps);
		Convolution convolution = new Convolution(weights, taps);
		checkPasses(columns, this.random.floats(TOKENS * columns), this.random.floats(TOKENS * columns),
				(pass, x) -> pass.scope().convolve(x, convolution, pass.spans(), pass.states()),
				(x) -> table(TOKENS, columns, (row, column) -> {
					double sum = 0;
					for (int back = 0; back < taps && back <= row; back++) {
						sum += weights[column * taps + taps - 1 - back] * x[(row - back) * columns + column];
					}
					return sum;
				}));
	}

	/**
	 * The second sequence repeats one token, with full strength and next to no decay.
	 * That is where a chunked form is most likely to lose its precision.
	 */
	@ParameterizedTest
	@CsvSource({ "1, 1, 5, 3", "2, 3, 16, 40" })
	void theDeltaRuleGoesOnAcrossPasses(int keyHeads, int sharing, int keySize, int valueSize) {
		int heads = keyHeads * sharing;
		DeltaRule rule = new DeltaRule(keyHeads, keySize, valueSize, table(1, heads, (_, head) -> 0.02 + 3 * head),
				this.random.floats(heads));
		int keyWidth = keyHeads * keySize;
		int steps = 2 * keyWidth + heads * valueSize;
		int columns = steps + 2 * heads;
		float[] noise = this.random.floats(TOKENS * columns);
		float[] varied = table(TOKENS, columns, (row, i) -> (i < 2 * keyWidth)
				? Math.signum(noise[row * columns + i]) / Math.sqrt(keySize) : noise[row * columns + i]);
		float[] repeated = table(TOKENS, columns, (_, i) -> (i < steps) ? varied[i] : (i < steps + heads) ? -12 : 12);
		checkPasses(columns, varied, repeated, (pass, x) -> {
			Scope scope = pass.scope();
			return scope.deltaRule(new DeltaRule.Inputs(scope.sliceColumns(x, 0, keyWidth),
					scope.sliceColumns(x, keyWidth, keyWidth), scope.sliceColumns(x, 2 * keyWidth, heads * valueSize),
					scope.sliceColumns(x, steps, heads), scope.sliceColumns(x, steps + heads, heads)), rule,
					pass.spans(), pass.states());
		}, (x) -> PlainMath.deltaRule(x, rule));
	}

	@Test
	void onlyACommittedPassChangesAStateAndNoneChangesItsCopy() {
		Convolution previousRow = new Convolution(new float[] { 1, 0 }, 2);
		try (RecurrentState state = new RecurrentState()) {
			assertThat(convolve(previousRow, state, 5)).isZero();
			state.commit();
			assertThat(convolve(previousRow, state, 6)).isEqualTo(5);
			try (RecurrentState copy = state.copy()) {
				assertThat(convolve(previousRow, state, 7)).isEqualTo(5);
				state.commit();
				assertThat(convolve(previousRow, state, 8)).isEqualTo(7);
				assertThat(convolve(previousRow, copy, 9)).isEqualTo(5);
			}
		}
	}

	private float convolve(Convolution convolution, RecurrentState state, float value) {
		try (Scope scope = this.backend.openScope()) {
			return scope.read(scope.convolve(scope.tensor(new float[] { value }, 1, 1), convolution,
					List.of(new Span(0, 1)), List.of(state)))[0];
		}
	}

	private void checkPasses(int columns, float[] first, float[] second, BiFunction<Pass, Tensor, Tensor> operation,
			Function<float[], float[]> formula) {
		float[] firstExpected = formula.apply(first);
		float[] secondExpected = formula.apply(second);
		try (RecurrentState one = new RecurrentState(); RecurrentState two = new RecurrentState()) {
			List<Span> spans = List.of(new Span(0, 0), new Span(0, 0));
			for (int[] rows : PASSES) {
				spans = List.of(new Span(spans.getFirst().end(), rows[0]), new Span(spans.getLast().end(), rows[1]));
				try (Scope scope = this.backend.openScope()) {
					Tensor x = scope.tensor(join(first, second, spans), rows[0] + rows[1], columns);
					assertThat(scope.read(operation.apply(new Pass(scope, spans, List.of(one, two)), x)))
						.containsExactly(join(firstExpected, secondExpected, spans), within(1e-4f));
					scope.evaluate();
				}
				one.commit();
				two.commit();
			}
		}
	}

	private static float[] join(float[] first, float[] second, List<Span> spans) {
		int columns = first.length / TOKENS;
		float[] joined = Arrays.copyOfRange(first, spans.getFirst().position() * columns,
				(spans.getFirst().end() + spans.getLast().rows()) * columns);
		System.arraycopy(second, spans.getLast().position() * columns, joined, spans.getFirst().rows() * columns,
				spans.getLast().rows() * columns);
		return joined;
	}

	private record Pass(Scope scope, List<Span> spans, List<RecurrentState> states) {
	}

}

package dev.formwork.tensor.jvm;

import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.RandomWeights;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.Weights;
import dev.formwork.tensor.jvm.Encoding.Codes;
import dev.formwork.tensor.jvm.Encoding.Reals;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

/** What this backend promises beyond the conformance suite. */
class JvmBackendTest {

	private final RandomWeights random = new RandomWeights(5);

	@AutoClose
	private final JvmBackend backend = JvmBackend.open(3);

	@AutoClose
	private final JvmBackend integers = JvmBackend.open(3, true);

	/** The counts cover every tile, unpacked codes, and more than one item of work. */
	@ParameterizedTest
	@CsvSource({ "dense, false", "mxfp4, false", "4, false", "8, false", "4, true", "6, true" })
	void aTokensProductIsTheSameToTheBitInAnyBatch(String format, boolean inIntegers) {
		JvmBackend backend = inIntegers ? this.integers : this.backend;
		Matrix matrix = backend.matrix(weights(format));
		float[] x = this.random.floats(130 * 128);
		try (Scope scope = backend.openScope()) {
			Tensor all = scope.tensor(x, 130, 128);
			float[] alone = new float[130 * 150];
			for (int token = 0; token < 130; token++) {
				System.arraycopy(scope.read(scope.linear(scope.selectRows(all, new int[] { token }), matrix)), 0, alone,
						token * 150, 150);
			}
			for (int tokens : new int[] { 2, 3, 4, 5, 6, 7, 9, Kernels.UNPACKED_TOKENS, 49, 130 }) {
				assertThat(scope.read(scope.linear(scope.tensor(x, tokens, 128), matrix))).as("%d tokens", tokens)
					.isEqualTo(Arrays.copyOf(alone, tokens * 150));
			}
		}
	}

	private Weights weights(String format) {
		return switch (format) {
			case "dense" -> this.random.dense(150, 128, FloatType.BF16);
			case "mxfp4" -> this.random.mxfp4(150, 128);
			default -> this.random.affine(150, 128, Integer.parseInt(format), 64, FloatType.BF16);
		};
	}

	/** Any processor can run the tiles that are meant for 32 registers. */
	@ParameterizedTest
	@ValueSource(strings = { "dense", "4", "8" })
	void theWideTilesGiveTheNarrowOnesResultsAndCompile(String format) {
		PanelMatrix matrix = (PanelMatrix) this.backend.matrix(weights(format));
		Kernels wide = new Kernels(matrix.encoding(), 32);
		Kernels narrow = new Kernels(matrix.encoding(), 16);
		float[] x = this.random.floats(Kernels.MAX_TOKENS * 128);
		for (int tokens = 1; tokens <= Kernels.MAX_TOKENS; tokens++) {
			assertThat(firstBand(wide, matrix, x, tokens)).isEqualTo(firstBand(narrow, matrix, x, tokens));
		}
		assertThat(JitWarmUp.kernels(wide, matrix.encoding(), System.nanoTime() + TimeUnit.SECONDS.toNanos(30)))
			.isTrue();
	}

	private static float[] firstBand(Kernels kernels, PanelMatrix matrix, float[] x, int tokens) {
		float[] out = new float[tokens * Simd.padded(1)];
		kernels.multiply(new Kernel.Operands(x, 128, out, Simd.padded(1), matrix.streamBytes(), matrix.scales(),
				matrix.groupSize(), x), matrix.address(), 0, 128, tokens, 0, 0, Kernels.newTile());
		return out;
	}

	@ParameterizedTest
	@CsvSource({ "2, 32, BF16", "3, 64, F16", "4, 32, F32", "4, 64, BF16", "4, 128, F16", "5, 64, BF16", "6, 32, F16",
			"6, 128, BF16" })
	void anIntegerProductIsWithinItsRoundingOfTheFloatOne(int bits, int groupSize, FloatType type) {
		Weights.Affine weights = this.random.affine(150, 256, bits, groupSize, type);
		float[] x = this.random.floats(7 * 256);
		// Real activations have outliers, and blocks of zeros must not divide by zero.
		x[300] = 900;
		Arrays.fill(x, 512, 640, 0);
		float[] exact = product(this.backend, weights, x);
		float[] rounded = product(this.integers, weights, x);
		assertThat(rounded).isNotEqualTo(exact);
		for (int token = 0; token < 7; token++) {
			double error = 0;
			double size = 0;
			for (int i = token * 150; i < (token + 1) * 150; i++) {
				error += Math.pow(rounded[i] - exact[i], 2);
				size += Math.pow(exact[i], 2);
			}
			// Rounding weights to 6 bits costs over 2%, and to 4 bits over 8%.
			assertThat(Math.sqrt(error / size)).as("token %d", token).isLessThan((bits > 4) ? 0.018 : 0.006);
		}
	}

	/** Every code is at one end of its range, and every input has one sign. */
	@ParameterizedTest
	@CsvSource({ "4, 0", "4, -1", "6, 0", "6, -1" })
	void theLargestIntegerSumsDoNotOverflow(int bits, byte codeBytes) {
		Weights.Affine weights = this.random.affine(8, 64, bits, 64, FloatType.BF16);
		weights.codes().fill(codeBytes);
		float[] x = new float[3 * 64];
		Arrays.fill(x, 0, 64, 1);
		Arrays.fill(x, 64, 128, -1e20f);
		x[128] = -3;
		float[] exact = product(this.backend, weights, x);
		float[] rounded = product(this.integers, weights, x);
		for (int i = 0; i < exact.length; i++) {
			float size = Math.abs(x[i / 8 * 64]) * 64 * (1 << bits)
					* Math.abs(weights.type().get(weights.scales(), i % 8));
			assertThat(rounded[i]).isCloseTo(exact[i], within(0.02f * size + 1e-5f * Math.abs(exact[i])));
		}
	}

	@Test
	void anIntegerProductKeepsAnInputThatIsNotANumber() {
		float[] x = this.random.floats(128);
		x[70] = Float.NaN;
		assertThat(product(this.integers, weights("4"), x)[0]).isNaN();
	}

	private static float[] product(JvmBackend backend, Weights weights, float[] x) {
		Matrix matrix = backend.matrix(weights);
		try (Scope scope = backend.openScope()) {
			return scope.read(scope.linear(scope.tensor(x, x.length / weights.columns(), weights.columns()), matrix));
		}
	}

	@Test
	void aTokensAttentionIsTheSameToTheBitInAnyChunk() {
		try (Scope scope = this.backend.openScope(); KvCache cache = this.backend.newCache(1, 16)) {
			Tensor x = scope.tensor(this.random.floats(150 * 16), 150, 16);
			scope.store(x, x, List.of(new Span(0, 150)), List.of(cache));
			Tensor whole = scope.attend(x, List.of(new Span(0, 150)), List.of(cache), 0.1f, 70);
			for (int row : new int[] { 3, 64, 134, 149 }) {
				Tensor alone = scope.attend(scope.selectRows(x, new int[] { row }), List.of(new Span(row, 1)),
						List.of(cache), 0.1f, 70);
				assertThat(scope.read(alone)).isEqualTo(scope.read(scope.selectRows(whole, new int[] { row })));
			}
		}
	}

	@Test
	void copiesShareBlocksAndTheLastOwnerFreesThem() {
		KvCache original = this.backend.newCache(2, 8);
		write(original, 0, 200, 1);
		long bytes = this.backend.bytesInUse();
		assertThat(bytes).isEqualTo(this.backend.cacheBytes(2, 8, 200));

		KvCache copy = original.copyPrefix(150);
		assertThat(this.backend.bytesInUse()).isEqualTo(bytes);
		write(copy, 150, 1, 1);
		assertThat(this.backend.bytesInUse()).isEqualTo(bytes + this.backend.cacheBytes(2, 8, 1));

		original.close();
		assertThat(this.backend.bytesInUse()).isEqualTo(this.backend.cacheBytes(2, 8, 151));
		copy.close();
		assertThat(this.backend.bytesInUse()).isZero();
	}

	@Test
	void aRecycledBlockLeaksNothingOfItsLastSequence() {
		try (KvCache poisoned = this.backend.newCache(2, 8)) {
			write(poisoned, 0, 64, Float.NaN);
		}
		try (KvCache cache = this.backend.newCache(2, 8)) {
			write(cache, 0, 3, 2);
			try (Scope scope = this.backend.openScope()) {
				float[] attended = scope.read(scope.attend(scope.tensor(new float[3 * 16], 3, 16),
						List.of(new Span(0, 3)), List.of(cache), 1, Integer.MAX_VALUE));
				for (float value : attended) {
					assertThat(value).isBetween(1.999f, 2.001f);
				}
			}
		}
	}

	@Test
	void freedMemoryIsNeverRead() {
		KvCache cache = this.backend.newCache(2, 8);
		write(cache, 0, 5, 1);
		cache.close();
		assertThatIllegalArgumentException().isThrownBy(() -> write(cache, 5, 1, 1))
			.withMessageContaining("holds positions 0 to 0");
		this.backend.close();
		assertThatIllegalStateException().isThrownBy(this.backend::openScope).withMessageContaining("closed");
	}

	/**
	 * An inlining limit of the compiler can leave a kernel correct, and ten times slower.
	 */
	@Test
	void theKernelsCompileToCodeThatAllocatesNothing() {
		for (Encoding encoding : List.of(new Encoding(Reals.BF16, Codes.NONE), new Encoding(Reals.F16, Codes.NONE),
				new Encoding(Reals.BF16, Codes.AFFINE_8), new Encoding(Reals.F16, Codes.AFFINE_4),
				new Encoding(Reals.BF16, Codes.FLOAT_4))) {
			assertThat(
					JitWarmUp.run(this.backend, List.of(encoding), encoding.isAffine() ? List.of(encoding) : List.of()))
				.as("%s", encoding)
				.isTrue();
		}
	}

	/** Linux shows that it has taken a page back by reading it as zeros. */
	@Test
	@EnabledOnOs(OS.LINUX)
	void recycledMemoryBeyondTheReserveGoesBackToTheSystem() {
		long size = NativeMemory.RESERVE_BYTES;
		try (NativeMemory memory = new NativeMemory()) {
			List<Long> blocks = List.of(memory.allocate(size), memory.allocate(size));
			for (long block : blocks) {
				NativeMemory.ALL.set(ValueLayout.JAVA_INT, block + size / 2, 7);
				memory.recycle(block, size);
			}
			assertThat(List.of(memory.allocate(size), memory.allocate(size))).isEqualTo(blocks)
				.map((block) -> NativeMemory.ALL.get(ValueLayout.JAVA_INT, block + size / 2))
				.containsExactly(7, 0);
		}
	}

	@Test
	void oneModelsMemoryIsNotOfferedToTheNext() {
		try (NativeMemory second = new NativeMemory()) {
			long before = second.bytesOfOthers();
			try (NativeMemory first = new NativeMemory()) {
				first.allocate(1 << 20);
				second.allocate(64);
				assertThat(second.bytesOfOthers()).isEqualTo(before + (1 << 20));
			}
			assertThat(second.bytesOfOthers()).isEqualTo(before);
		}
	}

	private void write(KvCache cache, int position, int rows, float value) {
		float[] values = new float[rows * 16];
		Arrays.fill(values, value);
		try (Scope scope = this.backend.openScope()) {
			Tensor x = scope.tensor(values, rows, 16);
			scope.store(x, x, List.of(new Span(position, rows)), List.of(cache));
		}
	}

}

package dev.formwork.tensor.jvm;

import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;

import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.RandomWeights;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.jvm.Encoding.Codes;
import dev.formwork.tensor.jvm.Encoding.Reals;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/** What this backend promises beyond the conformance suite. */
class JvmBackendTest {

	private final RandomWeights random = new RandomWeights(5);

	@AutoClose
	private final JvmBackend backend = JvmBackend.open(3);

	@ParameterizedTest
	@ValueSource(ints = { 0, 4, 8 })
	void aTokensProductIsTheSameToTheBitInAnyBatch(int bits) {
		Matrix matrix = this.backend.matrix((bits == 0) ? this.random.dense(70, 128, FloatType.BF16)
				: this.random.affine(70, 128, bits, 64, FloatType.BF16));
		float[] x = this.random.floats(9 * 128);
		try (Scope scope = this.backend.openScope()) {
			float[] alone = scope.read(scope.linear(scope.tensor(x, 1, 128), matrix));
			for (int tokens = 2; tokens <= 9; tokens++) {
				assertThat(Arrays.copyOf(scope.read(scope.linear(scope.tensor(x, tokens, 128), matrix)), 70))
					.isEqualTo(alone);
			}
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
			assertThat(JitWarmUp.run(this.backend, List.of(encoding))).as("%s", encoding).isTrue();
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

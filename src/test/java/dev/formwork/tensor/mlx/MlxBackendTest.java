package dev.formwork.tensor.mlx;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.RandomWeights;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

/** What is particular to MLX; the conformance tests cover the operations' values. */
class MlxBackendTest {

	private static final int WIDTH = 64;

	private static final Rope ROPE = new Rope(Arrays.copyOf(new float[] { 1, 0.1f }, WIDTH / 4));

	private final Mlx mlx = TestMlx.load();

	private final Mlx.Memory before = this.mlx.memory();

	@AfterEach
	void everythingIsFreed() {
		assertThat(this.mlx.memory().liveHandles()).isEqualTo(this.before.liveHandles());
	}

	@Test
	void anErrorInMlxIsAnExceptionAndTheBackendGoesOn() {
		try (Backend backend = this.mlx.open(FloatType.F32); Scope scope = backend.openScope()) {
			Tensor two = scope.tensor(new float[] { 1, 2 }, 1, 2);
			assertThatExceptionOfType(MlxException.class)
				.isThrownBy(() -> scope.add(two, scope.tensor(new float[3], 1, 3)))
				.withMessageMatching("mlx_add failed: .*cannot be broadcast\\.");
			assertThat(scope.read(scope.add(two, two))).containsExactly(2, 4);
		}
	}

	@Test
	void whatWouldCrashNativelyIsRefused() {
		try (Backend backend = this.mlx.open(FloatType.F32); Scope scope = backend.openScope()) {
			Tensor x = scope.tensor(new float[2], 1, 2);
			assertThatExceptionOfType(IndexOutOfBoundsException.class)
				.isThrownBy(() -> scope.selectRows(x, new int[] { 1 }));
			assertThatExceptionOfType(IndexOutOfBoundsException.class)
				.isThrownBy(() -> scope.tensor(new float[2], 2, 2));
			scope.keepOnly();
			assertThatIllegalStateException().isThrownBy(() -> scope.read(x)).withMessageContaining("freed");
			assertThat(CompletableFuture.runAsync(() -> backend.newCache(1, 2))).failsWithin(Duration.ofSeconds(30))
				.withThrowableThat()
				.withMessageContaining("belongs to the thread");
		}
	}

	/** A copy would be made while the old memory is alive, and so at another address. */
	@Test
	void aCacheIsUpdatedInPlace() {
		try (Backend backend = this.mlx.open(FloatType.F32)) {
			MlxCache cache = (MlxCache) backend.newCache(2, WIDTH / 2);
			int moves = 0;
			long address = 0;
			for (int position = 0; position < 600; position++) {
				step(backend, cache, new Span(position, 1));
				long now = this.mlx.library().floats(cache.arrays().getFirst().handle(), 1).address();
				moves += (now != address) ? 1 : 0;
				address = now;
			}
			// It grows three times. MLX also copies if its own threads have not yet let
			// go.
			assertThat(moves).isBetween(3, 120);
		}
	}

	@ParameterizedTest
	@EnumSource
	void aCacheTakesTheMemoryThatWasPromised(FloatType type) {
		try (Backend backend = this.mlx.open(type)) {
			KvCache cache = backend.newCache(2, WIDTH / 2);
			step(backend, cache, new Span(0, 700));
			assertActive(backend.cacheBytes(2, WIDTH / 2, 700));
			KvCache prefix = cache.copyPrefix(100);
			cache.close();
			step(backend, prefix, new Span(100, 1));
			assertActive(backend.cacheBytes(2, WIDTH / 2, 101));
		}
	}

	/**
	 * Sequences start, grow, sit out, are rewound, copied and closed at random. Each
	 * result is compared with that of a twin cache, which is only ever used alone.
	 */
	@ParameterizedTest
	@ValueSource(ints = { Integer.MAX_VALUE, 40 })
	void attendingInCohortsEqualsAttendingAlone(int window) {
		Random random = new Random(window);
		try (Backend backend = this.mlx.open(FloatType.F32)) {
			List<Twins> sequences = new ArrayList<>();
			int inCohorts = 0;
			for (int pass = 0; pass < 300; pass++) {
				while (sequences.size() < 5) {
					Twins source = sequences.isEmpty() ? null : sequences.get(random.nextInt(sequences.size()));
					sequences.add((source != null && random.nextBoolean()) ? source.copy() : new Twins(backend));
				}
				Collections.shuffle(sequences, random);
				List<Twins> batch = sequences.subList(0, (random.nextInt(6) == 0) ? 1 + random.nextInt(4) : 5);
				compare(backend, batch, window, random);
				inCohorts += (int) batch.stream().filter((twins) -> twins.batched.cohort() != null).count();
				if (random.nextInt(25) == 0) {
					sequences.removeLast().close();
				}
			}
			assertThat(inCohorts).isGreaterThan(600);
			sequences.forEach((twins) -> twins.alone.close());
			if (window == Integer.MAX_VALUE) {
				assertActive(sequences.stream()
					.mapToLong((twins) -> backend.cacheBytes(2, WIDTH / 4, twins.batched.extent().capacity()))
					.sum());
			}
		}
	}

	private static void compare(Backend backend, List<Twins> batch, int window, Random random) {
		List<Span> spans = batch.stream()
			.map((twins) -> new Span(twins.length, (random.nextInt(20) == 0) ? 30 : Math.max(1, random.nextInt(-3, 6))))
			.toList();
		int rows = spans.stream().mapToInt(Span::rows).sum();
		try (Scope scope = backend.openScope()) {
			Tensor x = scope.tensor(new RandomWeights(random.nextLong()).floats(rows * WIDTH), rows, WIDTH);
			Tensor together = attend(scope, x, spans, batch.stream().<KvCache>map((twins) -> twins.batched).toList(),
					window);
			for (int i = 0, row = 0; i < batch.size(); row += spans.get(i++).rows()) {
				int[] own = IntStream.range(row, row + spans.get(i).rows()).toArray();
				Tensor alone = attend(scope, scope.selectRows(x, own), List.of(spans.get(i)),
						List.of(batch.get(i).alone), window);
				assertThat(scope.read(scope.selectRows(together, own))).containsExactly(scope.read(alone),
						within(1e-4f));
				batch.get(i).length += 1 + random.nextInt(own.length);
				batch.get(i).batched.forgetBefore(Math.max(0, batch.get(i).length - window));
			}
			scope.evaluate();
		}
	}

	private static Tensor attend(Scope scope, Tensor x, List<Span> spans, List<KvCache> caches, int window) {
		scope.store(scope.sliceColumns(x, 0, WIDTH / 2), scope.sliceColumns(x, WIDTH / 2, WIDTH / 2), spans, caches);
		return scope.attend(x, spans, caches, 0.3f, window);
	}

	@Test
	void aCohortIsUpdatedInPlaceAndHidesWhatASourceWroteLater() {
		try (Backend backend = this.mlx.open(FloatType.F32)) {
			KvCache source = backend.newCache(2, WIDTH / 4);
			float[] values = new RandomWeights(1).floats(20 * WIDTH);
			Arrays.fill(values, 10 * WIDTH, values.length, Float.NaN);
			try (Scope scope = backend.openScope()) {
				attend(scope, scope.tensor(values, 20, WIDTH), List.of(new Span(0, 20)), List.of(source), 1000);
				scope.evaluate();
			}
			List<KvCache> caches = List.of(source.copyPrefix(2), source.copyPrefix(10));
			long address = 0;
			int moves = 0;
			for (int step = 0; step < 200; step++) {
				try (Scope scope = backend.openScope()) {
					Tensor attended = attend(scope, scope.tensor(values, 2, WIDTH),
							List.of(new Span(2 + step, 1), new Span(10 + step, 1)), caches, 1000);
					scope.keepOnly(attended);
					assertThat(scope.read(attended)).doesNotContain(Float.NaN);
					scope.evaluate();
				}
				long now = this.mlx.library()
					.floats(((MlxCache) caches.getFirst()).arrays().getFirst().handle(), 1)
					.address();
				moves += (now != address) ? 1 : 0;
				address = now;
			}
			assertThat(((MlxCache) caches.getFirst()).cohort()).isNotNull();
			assertThat(moves).isLessThan(50);
		}
	}

	/** A result that had been widened on the way would have more bits than bfloat16. */
	@Test
	void noOperationWidensTheActivations() {
		try (Backend backend = this.mlx.open(FloatType.BF16); Scope scope = backend.openScope()) {
			float[] result = scope.read(layer(backend, scope, backend.newCache(2, WIDTH / 2), new Span(0, 5)));
			assertThat(IntStream.range(0, result.length).map((i) -> Float.floatToIntBits(result[i])))
				.allMatch((bits) -> bits != 0 && (bits & 0xFFFF) == 0);
		}
	}

	@Test
	void modelsOnSeveralThreadsDoNotDisturbEachOther() {
		List<CompletableFuture<float[]>> results = IntStream.range(0, 3)
			.mapToObj((_) -> CompletableFuture.supplyAsync(this::decode, Thread.ofPlatform()::start))
			.toList();
		float[] expected = decode();
		assertThat(results).allSatisfy((result) -> assertThat(result.join()).containsExactly(expected));
	}

	private float[] decode() {
		try (Backend backend = this.mlx.open(FloatType.F32)) {
			KvCache cache = backend.newCache(2, WIDTH / 2);
			for (int position = 0; position < 50; position++) {
				step(backend, cache, new Span(position, 1));
			}
			Scope scope = backend.openScope();
			return scope.read(layer(backend, scope, cache, new Span(50, 1)));
		}
	}

	/**
	 * MLX's threads let go a moment after the work is done, and Metal rounds sizes up.
	 */
	private void assertActive(long bytes) {
		await().untilAsserted(() -> assertThat(this.mlx.memory().active() - this.before.active())
			.isBetween(bytes - 4096, bytes + (80 << 10)));
	}

	private static void step(Backend backend, KvCache cache, Span span) {
		try (Scope scope = backend.openScope()) {
			Tensor output = layer(backend, scope, cache, span);
			scope.keepOnly(output);
			scope.read(output);
			scope.evaluate();
		}
	}

	private static Tensor layer(Backend backend, Scope scope, KvCache cache, Span span) {
		Random random = new Random(span.position());
		float[] values = new float[span.rows() * WIDTH];
		for (int i = 0; i < values.length; i++) {
			values[i] = random.nextFloat(0.5f, 1.5f);
		}
		Tensor weight = backend.constant(Arrays.copyOf(values, 8));
		Tensor x = scope.rmsNorm(scope.scale(scope.tensor(values, span.rows(), WIDTH), 0.7f), 8, weight, 1e-6f);
		Tensor turned = scope.rope(x, ROPE, List.of(span));
		scope.store(turned, x, List.of(span), List.of(cache));
		return scope.gate(Activation.GELU_TANH, scope.attend(turned, List.of(span), List.of(cache), 0.1f, 3), turned);
	}

	private static final class Twins {

		private final MlxCache batched;

		private final KvCache alone;

		private int length;

		Twins(Backend backend) {
			this(backend.newCache(2, WIDTH / 4), backend.newCache(2, WIDTH / 4), 0);
		}

		private Twins(KvCache batched, KvCache alone, int length) {
			this.batched = (MlxCache) batched;
			this.alone = alone;
			this.length = length;
		}

		Twins copy() {
			return new Twins(this.batched.copyPrefix(this.length), this.alone.copyPrefix(this.length), this.length);
		}

		void close() {
			this.batched.close();
			this.alone.close();
		}

	}

}

package dev.formwork.testing;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

import dev.formwork.model.LanguageModel;
import dev.formwork.text.Vocabulary;

/**
 * A model whose logits come from a {@link Script}. They depend on all that a cache holds,
 * and a logit that was not asked for is huge, so a mistake in scheduling changes the
 * reply.
 */
public final class ScriptedNetwork implements LanguageModel {

	public static final int CONTEXT = 16_384;

	public static final int BYTES_PER_TOKEN = 1024;

	/** Logits past the vocabulary, as real models have. */
	private static final int PADDING = 40;

	public final AtomicInteger largestBatch = new AtomicInteger();

	public final AtomicInteger mostTokensInPass = new AtomicInteger();

	public final AtomicInteger mostTokensCached = new AtomicInteger();

	public final AtomicInteger tokensRead = new AtomicInteger();

	public final AtomicInteger partialRows = new AtomicInteger();

	public final AtomicInteger tokensCached = new AtomicInteger();

	public final AtomicBoolean closed = new AtomicBoolean();

	public final AtomicReference<Duration> timePerToken = new AtomicReference<>(Duration.ZERO);

	/** Runs in each pass, once its tokens are in their caches. */
	public final AtomicReference<Runnable> afterReading = new AtomicReference<>(() -> {
	});

	private final long owner = Thread.currentThread().threadId();

	private final Vocabulary vocabulary;

	private final IntFunction<byte[]> spellings;

	public ScriptedNetwork(Vocabulary vocabulary, IntFunction<byte[]> spellings) {
		this.vocabulary = vocabulary;
		this.spellings = spellings;
	}

	@Override
	public int logitsWidth() {
		return this.vocabulary.size() + PADDING;
	}

	@Override
	public int contextLength() {
		return CONTEXT;
	}

	@Override
	public long cacheBytes(int tokens) {
		return (long) tokens * BYTES_PER_TOKEN;
	}

	@Override
	public int maxLogitRows() {
		return Integer.MAX_VALUE;
	}

	@Override
	public Cache newCache() {
		return new Tokens(new int[0]);
	}

	@Override
	public Pass forward(List<Step> batch) {
		int count = batch.stream().mapToInt((step) -> step.tokens().length).sum();
		this.largestBatch.accumulateAndGet(batch.size(), Math::max);
		this.mostTokensInPass.accumulateAndGet(count, Math::max);
		this.tokensRead.addAndGet(count);
		batch.forEach((step) -> ((Tokens) step.cache()).append(step.tokens()));
		LockSupport.parkNanos(this.timePerToken.get().toNanos() * count);
		this.afterReading.get().run();
		return new Pass() {

			@Override
			public void readLogits(int[][] wanted, float[][] rows) {
				int entry = 0;
				for (Step step : batch) {
					for (int back = step.earlierRows(); back >= 0; back--, entry++) {
						if (rows[entry] != null) {
							int[] held = ((Tokens) step.cache()).held();
							write(logits(Arrays.copyOf(held, held.length - back), back == 0), wanted[entry],
									rows[entry]);
						}
					}
				}
			}

			@Override
			public void close() {
			}

		};
	}

	private void write(float[] logits, int[] wanted, float[] row) {
		if (wanted == null) {
			System.arraycopy(logits, 0, row, 0, logits.length);
			return;
		}
		this.partialRows.incrementAndGet();
		Arrays.fill(row, 1e9f);
		Arrays.stream(wanted).forEach((token) -> row[token] = logits[token]);
	}

	private float[] logits(int[] tokens, boolean endsStep) {
		SplittableRandom noise = new SplittableRandom(Arrays.hashCode(tokens));
		float[] logits = new float[logitsWidth()];
		for (int token = 0; token < logits.length; token++) {
			logits[token] = noise.nextFloat();
		}
		Run.in(new String(spell(tokens, 0), StandardCharsets.UTF_8)).ifPresent((run) -> {
			Run.Prompt prompt = run.promptOf(tokens);
			run.countSteps(endsStep ? 1 : 0);
			run.rank(new Turn(prompt.text(), spell(tokens, prompt.tokens().length), logits, this.vocabulary.size(),
					this.spellings, this.vocabulary.endTokens()));
		});
		return logits;
	}

	private byte[] spell(int[] tokens, int from) {
		ByteArrayOutputStream text = new ByteArrayOutputStream();
		Arrays.stream(tokens, from, tokens.length).mapToObj(this.spellings).forEach(text::writeBytes);
		return text.toByteArray();
	}

	@Override
	public void close() {
		this.closed.set(true);
	}

	private final class Tokens implements Cache {

		private int[] tokens = {};

		Tokens(int[] tokens) {
			append(tokens);
		}

		int[] held() {
			if (this.tokens == null || Thread.currentThread().threadId() != ScriptedNetwork.this.owner) {
				throw new AssertionError("A cache was used after it was closed, or on another thread");
			}
			return this.tokens;
		}

		void append(int[] more) {
			this.tokens = Arrays.copyOf(held(), length() + more.length);
			System.arraycopy(more, 0, this.tokens, length() - more.length, more.length);
			ScriptedNetwork.this.mostTokensCached
				.accumulateAndGet(ScriptedNetwork.this.tokensCached.addAndGet(more.length), Math::max);
		}

		@Override
		public int length() {
			return held().length;
		}

		@Override
		public Cache copyPrefix(int length) {
			return new Tokens(Arrays.copyOf(held(), length));
		}

		@Override
		public Cache takePrefix(int length) {
			int[] prefix = Arrays.copyOf(held(), length);
			close();
			return new Tokens(prefix);
		}

		@Override
		public void close() {
			ScriptedNetwork.this.tokensCached.addAndGet(-length());
			this.tokens = null;
		}

	}

}

package dev.formwork.generation.scheduler;

import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

import com.sun.management.ThreadMXBean;
import dev.formwork.constraint.AllowedTokens;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.testing.ScriptedModels;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class SamplerTest {

	private static final int SIZE = 300;

	private final Sampler sampler = new Sampler(SIZE);

	private final SplittableRandom random = new SplittableRandom(7);

	private final float[] logits = new float[SIZE];

	private final AllowedTokens allowed = new AllowedTokens(SIZE);

	SamplerTest() {
		for (int token = 0; token < SIZE; token++) {
			// One word of the bitset is full, which takes a path of its own.
			boolean allow = token / 64 == 1 || this.random.nextBoolean();
			this.logits[token] = allow ? (float) (2 * this.random.nextGaussian() - 3) : Float.NaN;
			if (allow) {
				this.allowed.add(token);
			}
		}
	}

	private static Sampling sampling(double temperature, double topP, int topK, double minP) {
		return new Sampling(temperature, topP, topK, minP, 0, Sampling.Penalties.NONE, Map.of(), 0,
				Sampling.NO_LOGPROBS);
	}

	@ParameterizedTest
	@CsvSource({ "1, 1, 0, 0", "0.5, 1, 0, 0", "2, 0.9, 0, 0", "1, 0.5, 0, 0", "1, 0, 0, 0", "1, 1, 5, 0",
			"1.5, 0.7, 20, 0", "1, 1, 0, 0.1", "1.5, 0.8, 30, 0.05", "1, 0.9, 1000, 0", "1e-30, 0.9, 3, 0" })
	void frequenciesMatchTheDistributionThatSortingGives(double temperature, double topP, int topK, double minP) {
		Sampling sampling = sampling(temperature, topP, topK, minP);
		int draws = 20_000;
		int[] counts = new int[SIZE];
		for (int i = 0; i < draws; i++) {
			counts[this.sampler.sample(this.logits, this.allowed, sampling, this.random)]++;
		}
		double[] expected = distribution(sampling);
		for (int token = 0; token < SIZE; token++) {
			double mean = draws * expected[token];
			assertThat((double) counts[token]).as("token %d", token)
				.isCloseTo(mean, within((mean > 0) ? 5 * Math.sqrt(mean) + 2 : 0));
		}
	}

	private double[] distribution(Sampling sampling) {
		List<Integer> ranked = ranked();
		double[] weights = new double[SIZE];
		ranked.forEach((token) -> weights[token] = Math
			.exp((this.logits[token] - this.logits[ranked.getFirst()]) / sampling.temperature()));
		List<Integer> kept = ranked.stream()
			.filter((token) -> weights[token] >= sampling.minP())
			.limit((sampling.topK() > 0) ? sampling.topK() : SIZE)
			.toList();
		double total = kept.stream().mapToDouble((token) -> weights[token]).sum();
		double[] probabilities = new double[SIZE];
		double mass = 0;
		for (int i = 0; i < kept.size() && (i == 0 || mass < sampling.topP() * total); i++) {
			probabilities[kept.get(i)] = weights[kept.get(i)];
			mass += weights[kept.get(i)];
		}
		for (int token = 0; token < SIZE; token++) {
			probabilities[token] /= mass;
		}
		return probabilities;
	}

	private List<Integer> ranked() {
		return IntStream.range(0, SIZE)
			.filter(this.allowed::contains)
			.boxed()
			.sorted(Comparator.comparingDouble((token) -> -this.logits[token]))
			.toList();
	}

	@Test
	void alternativesAreTheLikeliestInOrder() {
		var vocabulary = ScriptedModels.TOKENIZER.vocabulary();
		double[] expected = distribution(sampling(1, 1, 0, 0));
		List<TokenLogprob> top = this.sampler.logprob(64, this.logits, this.allowed, 20, vocabulary).alternatives();
		assertThat(top).hasSize(20).zipSatisfy(ranked().subList(0, 20), (alternative, token) -> {
			assertThat(alternative.bytes()).isEqualTo(vocabulary.bytes(token));
			assertThat(Math.exp(alternative.logprob())).isCloseTo(expected[token], within(1e-6));
		});
	}

	@Test
	void samplingAllocatesNothing() {
		ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
		Sampling[] all = { sampling(0, 1, 0, 0), sampling(1, 1, 0, 0), sampling(1, 0.9, 0, 0),
				sampling(1, 0.9, 40, 0.01) };
		int draws = 4000;
		this.sampler.sample(this.logits, this.allowed, all[3], this.random);
		long before = threads.getCurrentThreadAllocatedBytes();
		for (int i = 0; i < draws; i++) {
			this.sampler.sample(this.logits, this.allowed, all[i % all.length], this.random);
		}
		assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(draws);
	}

}

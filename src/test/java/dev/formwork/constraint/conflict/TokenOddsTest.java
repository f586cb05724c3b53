package dev.formwork.constraint.conflict;

import java.util.Random;
import java.util.stream.IntStream;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class TokenOddsTest {

	/** Whole numbers give ties, of which the first counts. */
	@ParameterizedTest
	@ValueSource(ints = { 1, 70, 2048, 2049, 9000 })
	void readingByBlocksEqualsAPlainSoftmax(int size) {
		Random random = new Random(size);
		for (int round = 0; round < 40; round++) {
			float[] logits = new float[size + 5];
			for (int token = 0; token < logits.length; token++) {
				logits[token] = (token < size) ? Math.round(random.nextGaussian() * (1 + round % 8)) - 3f * round : 99;
			}
			logits[random.nextInt(size)] += round;
			int best = IntStream.range(0, size).reduce((a, b) -> (logits[b] > logits[a]) ? b : a).orElseThrow();
			double[] weights = IntStream.range(0, size)
				.mapToDouble((token) -> Math.exp(logits[token] - logits[best]))
				.toArray();
			double all = IntStream.range(0, size).mapToDouble((token) -> weights[token]).sum();
			double even = IntStream.range(0, size).mapToDouble((token) -> (token % 2 == 0) ? weights[token] : 0).sum();

			TokenOdds odds = new TokenOdds(logits, size);
			assertThat(odds.likeliest()).isEqualTo(best);
			assertThat(odds.of((token) -> token % 2 == 0)).isCloseTo(even / all, within(2e-3));
		}
	}

}

package dev.formwork.generation;

import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

import dev.formwork.constraint.AllowedTokens;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class MaskProbeTest {

	@Test
	void agreesWithAPlainSoftmax() {
		SplittableRandom random = new SplittableRandom(7);
		for (int round = 0; round < 300; round++) {
			int size = random.nextInt(1, 400);
			double spread = random.nextDouble(0.5, 30);
			double density = random.nextDouble();
			float[] logits = new float[size + 3];
			AllowedTokens allowed = new AllowedTokens(size);
			allowed.add(random.nextInt(size));
			for (int token = 0; token < logits.length; token++) {
				logits[token] = (float) (spread * random.nextGaussian());
				if (token < size && random.nextDouble() < density * density) {
					allowed.add(token);
				}
			}
			List<Integer> ranked = IntStream.range(0, size)
				.boxed()
				.sorted(Comparator.comparingDouble((token) -> -logits[token]))
				.toList();
			List<Integer> permitted = ranked.stream().filter(allowed::contains).toList();

			MaskProbe probe = MaskProbe.of(0, logits, size, allowed);
			assertThat(probe.removed()).isCloseTo(1 - mass(permitted, logits) / mass(ranked, logits), within(1e-5));
			assertLeaders(probe.wanted(), ranked, logits);
			assertLeaders(probe.permitted(), permitted, logits);
			assertThat(probe.isConflict()).isEqualTo(!allowed.contains(ranked.getFirst()));
		}
	}

	private static double mass(List<Integer> tokens, float[] logits) {
		return tokens.stream().mapToDouble((token) -> Math.exp(logits[token])).sum();
	}

	private static void assertLeaders(List<MaskProbe.Candidate> leaders, List<Integer> ranked, float[] logits) {
		assertThat(leaders).extracting(MaskProbe.Candidate::token)
			.containsExactlyElementsOf(ranked.stream().limit(MaskProbe.CANDIDATES).toList());
		assertThat(leaders).allSatisfy((leader) -> assertThat(leader.probability())
			.isCloseTo(Math.exp(logits[leader.token()]) / mass(ranked, logits), within(1e-5)));
	}

}

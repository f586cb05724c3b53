package dev.formwork.generation.speculation;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

import dev.formwork.generation.speculation.DraftDepths.Offer;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class DraftDepthsTest {

	/** Reads any number of tokens in about the same time. */
	private static long onGpu(int tokens) {
		return 10_000_000 + 20_000L * tokens;
	}

	/** Bound by memory up to three tokens, and then by arithmetic. */
	private static long onTwoCores(int tokens) {
		return Math.max(15_000_000, 3_000_000 + 4_000_000L * tokens);
	}

	@Test
	void theDepthFollowsTheHardware() {
		List<Offer> offer = List.of(offer(0.85, 10, false));
		assertThat(DraftDepths.choose(offer, 1, 1, 48, measured(DraftDepthsTest::onGpu))).containsExactly(10);
		assertThat(DraftDepths.choose(offer, 1, 1, 48, measured(DraftDepthsTest::onTwoCores))[0]).isBetween(2, 4);
	}

	@Test
	void nothingIsDraftedWhereEveryTokenCostsTheSame() {
		assertThat(
				DraftDepths.choose(List.of(offer(0.9, 5, false)), 1, 1, 48, measured((tokens) -> 4_000_000L * tokens)))
			.containsExactly(0);
	}

	@Test
	void aFullBatchVerifiesOnlyWhatIsNearlySure() {
		PassCosts costs = measured(DraftDepthsTest::onTwoCores);
		assertThat(DraftDepths.choose(Collections.nCopies(8, offer(0.7, 3, false)), 8, 8, 48, costs)).containsOnly(0);
		assertThat(DraftDepths.choose(Collections.nCopies(8, offer(0.999, 3, false)), 8, 8, 48, costs))
			.doesNotContain(0);
	}

	@Test
	void aSequenceThatIsEasyToGuessDoesNotHoldUpItsNeighbour() {
		List<Offer> sure = List.of(offer(1, 30, false));
		assertThat(DraftDepths.choose(sure, 1, 1, 48, measured(DraftDepthsTest::onTwoCores))[0]).isGreaterThan(20);
		assertThat(DraftDepths.choose(sure, 2, 2, 48, measured(DraftDepthsTest::onTwoCores))[0]).isBetween(1, 3);
	}

	@Test
	void aRecurrentModelDraftsLessSinceAMissCostsItMore() {
		PassCosts costs = measured((tokens) -> 10_000_000 + 3_000_000L * tokens);
		assertThat(DraftDepths.choose(List.of(offer(0.8, 12, true)), 1, 1, 48, costs)[0])
			.isLessThan(DraftDepths.choose(List.of(offer(0.8, 12, false)), 1, 1, 48, costs)[0]);
	}

	@Test
	void theDraftsShareTheirRoom() {
		assertThat(DraftDepths.choose(Collections.nCopies(3, offer(1, 30, false)), 3, 3, 12,
				measured(DraftDepthsTest::onGpu)))
			.containsExactly(4, 4, 4);
	}

	@Test
	void aLengthThatWasSlowOnceIsTriedAgain() {
		PassCosts costs = new PassCosts();
		costs.record(1, onGpu(1));
		costs.record(2, 100 * onGpu(2));
		List<Offer> offer = List.of(offer(0.3, 1, false));
		assertThat(DraftDepths.choose(offer, 1, 1, 48, costs)).containsExactly(0);
		for (int pass = 0; pass < 2000; pass++) {
			costs.record(1, onGpu(1));
		}
		assertThat(DraftDepths.choose(offer, 1, 1, 48, costs)).containsExactly(1);
	}

	@Test
	void theCurveIsLearnedBetweenItsKnotsToo() {
		PassCosts costs = measured(DraftDepthsTest::onTwoCores);
		for (int tokens : new int[] { 2, 4, 7, 20, 40 }) {
			assertThat(costs.logOf(tokens) - costs.logOf(1))
				.isCloseTo(Math.log((double) onTwoCores(tokens) / onTwoCores(1)), within(0.05));
		}
	}

	private static PassCosts measured(IntToLongFunction nanos) {
		PassCosts costs = new PassCosts();
		for (int round = 0; round < 60; round++) {
			IntStream.of(1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48)
				.forEach((tokens) -> costs.record(tokens, nanos.applyAsLong(tokens)));
		}
		return costs;
	}

	private static Offer offer(double each, int guesses, boolean allOrNothing) {
		return new Offer(1,
				IntStream.rangeClosed(1, guesses)
					.mapToObj((depth) -> new Guess(new int[1], new BitSet(), Math.pow(each, depth)))
					.toList(),
				allOrNothing);
	}

}

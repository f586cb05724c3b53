package dev.formwork.generation.scheduler;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PrefillPaceTest {

	private static final long MILLISECOND = 1_000_000;

	private final PrefillPace pace = new PrefillPace();

	@Test
	void eachLongPromptGetsTheTimeOfFourSteps() {
		this.pace.record(10 * MILLISECOND, 0);
		this.pace.record(110 * MILLISECOND, 50);
		assertThat(this.pace.tokensFor(1)).isEqualTo(20);
		assertThat(this.pace.tokensFor(3)).isEqualTo(60);
	}

	@Test
	void aPromptThatIsAloneKeepsANewcomerWaitingForThirtyTwoSteps() {
		assertThat(this.pace.tokensAlone()).isEqualTo(Integer.MAX_VALUE);
		this.pace.record(10 * MILLISECOND, 0);
		this.pace.record(210 * MILLISECOND, 50);
		assertThat(this.pace.tokensAlone()).isEqualTo(80);
		this.pace.record(5000 * MILLISECOND, 50);
		assertThat(this.pace.tokensAlone()).isEqualTo(32);
	}

	@Test
	void oneSlowStepDoesNotSetThePaceOfAWholePrompt() {
		this.pace.record(10 * MILLISECOND, 0);
		this.pace.record(200 * MILLISECOND, 0);
		this.pace.record(110 * MILLISECOND, 50);
		assertThat(this.pace.tokensFor(1)).isEqualTo(20);
	}

	@Test
	void whereTokensAreCheapThereIsNoPracticalLimit() {
		this.pace.record(10 * MILLISECOND, 0);
		this.pace.record(20 * MILLISECOND, 250);
		assertThat(this.pace.tokensFor(1)).isEqualTo(1000);
	}

	@Test
	void aPromptMovesOnBeforeAnythingIsMeasuredAndHoweverSlowItIs() {
		assertThat(this.pace.tokensFor(1)).isEqualTo(4);
		this.pace.record(MILLISECOND, 0);
		this.pace.record(1000 * MILLISECOND, 8);
		assertThat(this.pace.tokensFor(1)).isEqualTo(4);
	}

}

package dev.formwork.generation.memory;

import java.time.Duration;
import java.util.OptionalLong;

import org.junit.jupiter.api.Test;

import org.springframework.util.unit.DataSize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class MemoryBudgetTest {

	private static final long GB = 1L << 30;

	private final MemoryBudget budget = new MemoryBudget(1000);

	private final MemoryBudget.Account first = this.budget.open();

	private final MemoryBudget.Account second = this.budget.open();

	@Test
	void theDefaultFollowsTheMachineOrTheGpu() {
		MemoryProperties unset = new MemoryProperties(null, null);
		assertThat(unset.budgetBytes(OptionalLong.empty(), 64 * GB, 16 * GB)).isEqualTo(47 * GB + GB / 2);
		assertThat(unset.budgetBytes(OptionalLong.empty(), 4 * GB, GB)).isEqualTo(2 * GB + GB / 2);
		assertThat(unset.budgetBytes(OptionalLong.empty(), 4 * GB, 3 * GB)).isEqualTo(2 * GB);
		assertThat(unset.budgetBytes(OptionalLong.of(24 * GB), 32 * GB, 8 * GB)).isEqualTo(21 * GB);
		assertThat(new MemoryProperties(DataSize.ofGigabytes(3), null).budgetBytes(OptionalLong.of(24 * GB), GB, GB))
			.isEqualTo(3 * GB);
	}

	@Test
	void valuesThatLeaveNothingAreRefusedByName() {
		assertThatIllegalArgumentException().isThrownBy(() -> new MemoryProperties(DataSize.ofBytes(0), null))
			.withMessageContaining("formwork.memory.budget");
		assertThatIllegalArgumentException().isThrownBy(() -> new MemoryProperties(null, Duration.ZERO))
			.withMessageContaining("formwork.memory.idle-time");
	}

	@Test
	void cachesShareWhatAllWeightsLeave() {
		this.first.setWeights(100);
		this.second.setWeights(300);
		assertThat(this.first.plan(new Demand(50, 1, 900, 0))).isEqualTo(new Allowance(600, 600));
		assertThat(this.second.plan(new Demand(50, 2, 900, 0))).isEqualTo(new Allowance(300, 300));
		assertThat(this.second.plan(new Demand(50, 2, 100, 0))).isEqualTo(new Allowance(100, 100));
		assertThat(this.first.plan(new Demand(50, 1, 900, 0))).isEqualTo(new Allowance(500, 500));
	}

	@Test
	void theOlderOfTwoSequencesThatDoNotFitTogetherGetsAllThatItNeeds() {
		this.first.plan(new Demand(700, 2, 700, 0));
		assertThat(this.second.plan(new Demand(700, 1, 700, 0)).sequences()).isEqualTo(700);
		assertThat(this.first.plan(new Demand(700, 2, 700, 0)).sequences()).isEqualTo(300);
	}

	@Test
	void aPrefixCacheMakesWayAndItsMemoryIsHeldOnlyOnceItIsFree() throws InterruptedException {
		assertThat(this.first.plan(new Demand(0, 0, 0, 900))).isEqualTo(new Allowance(0, 900));
		assertThat(this.first.tryHold(900)).isTrue();
		assertThat(this.second.plan(new Demand(400, 1, 400, 0)).total()).isEqualTo(400);
		assertThat(this.second.tryHold(400)).isFalse();
		this.first.sleep();
		this.first.settle(this.first.plan(new Demand(0, 0, 0, 900)).total());
		assertThat(this.second.tryHold(400)).isTrue();
		assertThat(this.budget.cacheBytes()).isEqualTo(1000);
	}

}

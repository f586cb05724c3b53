package dev.formwork.tensor.jvm;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicIntegerArray;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WorkersTest {

	private static final long MUCH_WORK = Long.MAX_VALUE;

	@AutoClose
	private final Workers workers = new Workers(3);

	@Test
	void runsEachItemOnce() {
		for (int items = 0; items < 300; items++) {
			AtomicIntegerArray runs = new AtomicIntegerArray(items);
			this.workers.forEach(items, MUCH_WORK, (item, _) -> runs.incrementAndGet(item));
			for (int item = 0; item < items; item++) {
				assertThat(runs.get(item)).isOne();
			}
		}
	}

	@Test
	void helpersParkWhenIdleWakeForWorkAndEndOnClose() {
		Set<Thread> helpers = helpersOfOneLoop();
		await().atMost(Duration.ofSeconds(20))
			.until(() -> helpers.stream().allMatch((helper) -> helper.getState() == Thread.State.WAITING));
		assertThat(helpersOfOneLoop()).hasSize(2).isEqualTo(helpers);
		this.workers.close();
		await().atMost(Duration.ofSeconds(20)).until(() -> helpers.stream().noneMatch(Thread::isAlive));
	}

	@Test
	void aFailedItemReachesTheCallerAndSparesTheWorkers() {
		assertThatIllegalStateException().isThrownBy(() -> this.workers.forEach(9, MUCH_WORK, (item, _) -> {
			if (item == 8) {
				throw new ArithmeticException("the last item");
			}
		})).withMessageContaining("the last item");
		assertThat(helpersOfOneLoop()).hasSize(2);
	}

	/** Runs a loop that cannot end unless all three threads take an item. */
	private Set<Thread> helpersOfOneLoop() {
		Set<Thread> threads = ConcurrentHashMap.newKeySet();
		Phaser meeting = new Phaser(3);
		this.workers.forEach(3, MUCH_WORK, (_, _) -> {
			threads.add(Thread.currentThread());
			meeting.arriveAndAwaitAdvance();
		});
		threads.remove(Thread.currentThread());
		return threads;
	}

}

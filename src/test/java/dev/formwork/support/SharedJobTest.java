package dev.formwork.support;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.HeavyWorkQueue.Lane;
import dev.formwork.support.Patience.ClientGoneException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

class SharedJobTest {

	@AutoClose("shutdownNow")
	private final ExecutorService threads = Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());

	private final AsyncCache<String, String> cache = Caffeine.newBuilder().executor(this.threads).buildAsync();

	private final AtomicInteger begun = new AtomicInteger();

	private final AtomicInteger ended = new AtomicInteger();

	private final AtomicBoolean done = new AtomicBoolean();

	/** Metered work that goes on until the test says that it is done. */
	private String work() {
		this.begun.incrementAndGet();
		try {
			return WorkBudget.runJob(Long.MAX_VALUE / 2, () -> {
				while (!this.done.get()) {
					WorkBudget.charge(100_000);
				}
				return "done";
			});
		}
		catch (WorkBudget.ExhaustedException ex) {
			return "stopped";
		}
		finally {
			this.ended.incrementAndGet();
		}
	}

	@Test
	void workGoesOnForWhoeverStillWaitsAndIsKept() {
		Client first = new Client();
		Client second = new Client();
		first.leave();
		this.done.set(true);
		assertThat(second.result.join()).isEqualTo("done");
		assertThat(SharedJob.share(this.cache, "key", this::work)).isEqualTo("done");
		assertThat(this.begun).hasValue(1);
	}

	@Test
	void theLastToLeaveStopsTheWorkWhichIsThenDoneAgainForTheNext() {
		List<Client> clients = List.of(new Client(), new Client());
		await().until(() -> this.begun.get() == 1);
		clients.forEach(Client::leave);
		await().until(() -> this.ended.get() == 1);
		this.done.set(true);
		assertThat(SharedJob.share(this.cache, "key", this::work)).isEqualTo("done");
	}

	@Test
	void workThatIsStoppedLeavesTheQueueForATurn() {
		List<HeavyWorkQueue.Turn> all = Stream.generate(() -> HeavyWorkQueue.newTurn(Lane.COSTLY_SCHEMA))
			.limit(Lane.COSTLY_SCHEMA.width())
			.toList();
		all.forEach(HeavyWorkQueue.Turn::take);
		try {
			CompletableFuture<Thread> worker = new CompletableFuture<>();
			Client client = new Client(() -> {
				worker.complete(Thread.currentThread());
				return work();
			});
			await().until(() -> this.begun.get() == 1 && worker.join().getState() == Thread.State.WAITING);
			client.leave();
			await().until(() -> this.ended.get() == 1);
		}
		finally {
			all.forEach(HeavyWorkQueue.Turn::release);
		}
	}

	@Test
	void aRefusalIsKeptIfStepsDecidedItButNotIfAClockDid() {
		assertThat(triesOfTwo("steps", () -> WorkBudget.timed(100_000, Duration.ofHours(1)))).isEqualTo(1);
		assertThat(triesOfTwo("clock", () -> WorkBudget.timed(Long.MAX_VALUE / 2, Duration.ofMillis(1)))).isEqualTo(2);
	}

	private int triesOfTwo(String key, Supplier<WorkBudget> budgets) {
		AtomicInteger tries = new AtomicInteger();
		for (int i = 0; i < 2; i++) {
			SharedJob.share(this.cache, key, () -> {
				tries.incrementAndGet();
				WorkBudget budget = budgets.get();
				assertThatExceptionOfType(WorkBudget.ExhaustedException.class).isThrownBy(() -> {
					while (true) {
						budget.spend(1);
					}
				});
				return "refused";
			});
		}
		return tries.get();
	}

	/** It is waiting for the job by the time that it is constructed. */
	private final class Client {

		private final AtomicBoolean gone = new AtomicBoolean();

		private final CompletableFuture<String> result;

		Client() {
			this(SharedJobTest.this::work);
		}

		Client(Supplier<String> work) {
			CompletableFuture<Void> waiting = new CompletableFuture<>();
			Runnable check = () -> {
				waiting.complete(null);
				if (this.gone.get()) {
					throw new ClientGoneException();
				}
			};
			this.result = CompletableFuture.supplyAsync(
					() -> Patience.limitedBy(check, () -> SharedJob.share(SharedJobTest.this.cache, "key", work)),
					SharedJobTest.this.threads);
			waiting.join();
		}

		void leave() {
			this.gone.set(true);
			assertThat(this.result).failsWithin(Duration.ofMinutes(1))
				.withThrowableThat()
				.withCauseInstanceOf(ClientGoneException.class);
		}

	}

}

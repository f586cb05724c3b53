package dev.formwork.generation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.HeavyWorkQueue.Lane;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import org.springframework.util.unit.DataSize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class WaitingRoomTest {

	private static final int LARGE = 1 << 20;

	private final LimitProperties limits = new LimitProperties(DataSize.ofMegabytes(8), 16, 256, 1000,
			DataSize.ofGigabytes(1), 4096, Duration.ofMinutes(10));

	private final WaitingRoom room = new WaitingRoom(this.limits, new MemoryLedger(this.limits));

	private final List<WaitingRoom.Ticket> tickets = new ArrayList<>();

	/** The turns belong to the whole process, so other tests need them back. */
	@AfterEach
	void leave() {
		this.tickets.forEach(WaitingRoom.Ticket::close);
	}

	private WaitingRoom.Ticket enter(int bytes) {
		WaitingRoom.Ticket ticket = this.room.enter();
		this.tickets.add(ticket);
		ticket.grow(bytes);
		return ticket;
	}

	@Test
	void largeRequestsTakeTurnsAndSmallOnesNeedNone() throws InterruptedException {
		List<WaitingRoom.Ticket> working = new ArrayList<>();
		while (working.size() < Lane.LARGE_BODY.width()) {
			working.add(enter(LARGE));
			working.getLast().takeTurn();
		}
		WaitingRoom.Ticket next = enter(LARGE);
		Thread waiting = Thread.ofPlatform().daemon().start(next::takeTurn);
		await().until(() -> waiting.getState() == Thread.State.WAITING);
		assertThat(Thread.ofPlatform().daemon().start(enter(2000)::takeTurn).join(Duration.ofSeconds(30))).isTrue();

		working.getFirst().endTurn();
		await().until(() -> !waiting.isAlive());
		next.close();
		working.getFirst().takeTurn();
	}

	@Test
	void heavySchemaWorkRunsWhileLargeBodiesHoldAllTheirTurns() throws Exception {
		for (int i = 0; i < Lane.LARGE_BODY.width(); i++) {
			enter(LARGE).takeTurn();
		}
		CompletableFuture<Long> job = CompletableFuture.supplyAsync(() -> WorkBudget.runJob(100_000_000, () -> {
			WorkBudget.charge(50_000_000);
			return WorkBudget.current().spent();
		}));
		assertThat(job.get(30, TimeUnit.SECONDS)).isEqualTo(50_000_000);
	}

}

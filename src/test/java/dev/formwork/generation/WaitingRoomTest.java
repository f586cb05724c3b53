package dev.formwork.generation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.Test;

import org.springframework.util.unit.DataSize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class WaitingRoomTest {

	private static final int LARGE = 1 << 20;

	private final WaitingRoom room = new WaitingRoom(new LimitProperties(DataSize.ofMegabytes(8), 16, 256, 1000,
			DataSize.ofGigabytes(1), 4096, Duration.ofMinutes(10)));

	private WaitingRoom.Ticket enter(int bytes) {
		WaitingRoom.Ticket ticket = this.room.enter();
		ticket.grow(bytes);
		return ticket;
	}

	@Test
	void largeRequestsTakeTurnsAndSmallOnesNeedNone() throws InterruptedException {
		List<WaitingRoom.Ticket> working = new ArrayList<>();
		while (working.size() < WaitingRoom.TURNS) {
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

}

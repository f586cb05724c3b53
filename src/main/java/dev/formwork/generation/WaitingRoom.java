package dev.formwork.generation;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.formwork.support.HeavyWorkQueue;

import org.springframework.stereotype.Component;

/**
 * Admits requests, and bounds the number of those that the model has not begun. A request
 * holds a {@link Ticket} from the end of its upload until the scheduler admits its first
 * sequence. Through the ticket it books its body in the {@link MemoryLedger} and, if the
 * body is large, takes turns in the {@link HeavyWorkQueue}.
 */
@Component
public class WaitingRoom {

	private static final int LARGE_BODY = 64 << 10;

	private final MemoryLedger ledger;

	private final int capacity;

	private final Semaphore places;

	WaitingRoom(LimitProperties limits, MemoryLedger ledger) {
		this.ledger = ledger;
		this.capacity = limits.waitingRequests();
		this.places = new Semaphore(this.capacity);
	}

	/**
	 * Takes a place, without waiting for one.
	 * @throws GenerationException if the room is full
	 */
	public Ticket enter() {
		if (!this.places.tryAcquire()) {
			throw GenerationException
				.busy(this.capacity + " requests are waiting already (formwork.limits.waiting-requests)");
		}
		return new Ticket();
	}

	/** One request's place. Closing it again has no effect. */
	public final class Ticket implements AutoCloseable {

		private final MemoryLedger.Reservation memory = WaitingRoom.this.ledger.open();

		private final HeavyWorkQueue.Turn turn = HeavyWorkQueue.newTurn(HeavyWorkQueue.Lane.LARGE_BODY);

		private final AtomicBoolean closed = new AtomicBoolean();

		private long size;

		private Ticket() {
		}

		/**
		 * Counts more of the request's body.
		 * @throws GenerationException if the waiting requests hold too many bytes
		 */
		public void grow(int more) {
			this.memory.addWaitingBytes(more);
			this.size += more;
		}

		/**
		 * Waits until a large body may be parsed or tokenized. A small one never waits.
		 */
		public void takeTurn() {
			if (this.size > LARGE_BODY) {
				this.turn.take();
			}
		}

		public void endTurn() {
			this.turn.release();
		}

		@Override
		public void close() {
			endTurn();
			if (!this.closed.getAndSet(true)) {
				this.memory.close();
				WaitingRoom.this.places.release();
			}
		}

	}

}

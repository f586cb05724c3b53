package dev.formwork.generation;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

import org.springframework.stereotype.Component;

/**
 * Bounds the requests that the model has not begun, by number and by the size of their
 * bodies. A request waits from its first byte, so that bodies in transit count too.
 * <p>
 * Large requests also take turns at being parsed and tokenized. Virtual threads are not
 * preempted, so as many of them as there are cores would stall every stream and probe for
 * seconds.
 */
@Component
public class WaitingRoom {

	static final int TURNS = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);

	private static final int LARGE_BODY = 64 << 10;

	private final Semaphore turns = new Semaphore(TURNS, true);

	private final LimitProperties limits;

	private int requests;

	private long bytes;

	WaitingRoom(LimitProperties limits) {
		this.limits = limits;
	}

	/**
	 * Takes a place.
	 * @throws GenerationException if the room is full
	 */
	public synchronized Ticket enter() {
		if (this.requests >= this.limits.waitingRequests()) {
			throw full(this.requests + " requests are waiting already (formwork.limits.waiting-requests)");
		}
		this.requests++;
		return new Ticket();
	}

	static GenerationException full(String reason) {
		return new GenerationException(GenerationException.Kind.QUEUE_FULL,
				"The server is busy: " + reason + ". Try again shortly.");
	}

	/** One request's place. Closing it again has no effect. */
	public final class Ticket implements AutoCloseable {

		private final AtomicBoolean hasTurn = new AtomicBoolean();

		private long size;

		private boolean closed;

		private Ticket() {
		}

		/**
		 * Counts more of the request's body.
		 * @throws GenerationException if the room is full
		 */
		public void grow(int more) {
			synchronized (WaitingRoom.this) {
				long limit = WaitingRoom.this.limits.waitingBytes().toBytes();
				if (WaitingRoom.this.bytes + more > limit) {
					throw full("the waiting requests hold " + limit + " bytes already (formwork.limits.waiting-bytes)");
				}
				WaitingRoom.this.bytes += more;
				this.size += more;
			}
		}

		/** Once the body is in, waits until it may be worked on. */
		public void takeTurn() {
			if (this.size > LARGE_BODY && !this.hasTurn.get()) {
				WaitingRoom.this.turns.acquireUninterruptibly();
				this.hasTurn.set(true);
			}
		}

		public void endTurn() {
			if (this.hasTurn.getAndSet(false)) {
				WaitingRoom.this.turns.release();
			}
		}

		@Override
		public void close() {
			endTurn();
			synchronized (WaitingRoom.this) {
				if (!this.closed) {
					this.closed = true;
					WaitingRoom.this.requests--;
					WaitingRoom.this.bytes -= this.size;
				}
			}
		}

	}

}

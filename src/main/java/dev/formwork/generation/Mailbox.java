package dev.formwork.generation;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import dev.formwork.generation.scheduler.SequenceEvent;

/**
 * Hands work from the model's thread to a request's thread, in order. Posting never
 * blocks, so a slow client holds up no other request. {@code max_tokens} bounds how much
 * can pile up.
 */
final class Mailbox {

	/** A request with a slow client has to notice a cancellation within its backlog. */
	private static final int MOST_AT_ONCE = 256;

	private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();

	void post(Delivery delivery) {
		this.deliveries.add(delivery);
	}

	Route directly() {
		return (_, delivery) -> post(delivery);
	}

	/**
	 * Waits for a delivery, and runs it and the first few that follow it without a wait.
	 */
	void deliver(Duration timeout, Consumer<GenerationEvent> listener) throws InterruptedException {
		Delivery delivery = this.deliveries.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
		for (int left = MOST_AT_ONCE - 1; delivery != null; left--) {
			delivery.run(listener);
			delivery = (left > 0) ? this.deliveries.poll() : null;
		}
	}

	/**
	 * Where the model's thread sends a sequence's event, with the work that handles it.
	 */
	interface Route {

		void post(SequenceEvent event, Delivery delivery);

	}

	/** Work for the request's thread, which may produce events for the client. */
	interface Delivery {

		void run(Consumer<GenerationEvent> listener);

	}

}

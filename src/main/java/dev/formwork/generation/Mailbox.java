package dev.formwork.generation;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Hands work from the model's thread to a request's thread, in order. Posting never
 * blocks, so a slow client holds up no other request. {@code max_tokens} bounds how much
 * can pile up.
 */
final class Mailbox {

	private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();

	void post(Delivery delivery) {
		this.deliveries.add(delivery);
	}

	/** Waits for a delivery, and runs it and all that follow it without a wait. */
	void deliver(Duration timeout, Consumer<GenerationEvent> listener) throws InterruptedException {
		Delivery delivery = this.deliveries.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
		for (; delivery != null; delivery = this.deliveries.poll()) {
			delivery.run(listener);
		}
	}

	/** Work for the request's thread, which may produce events for the client. */
	interface Delivery {

		void run(Consumer<GenerationEvent> listener);

	}

}

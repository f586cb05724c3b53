package dev.formwork.generation.scheduler;

import java.time.Duration;

/**
 * Charges a sequence for the time that the model's thread spends on its grammar. Each
 * step pays for a quarter of its forward pass. A sequence that has used more sits out
 * steps until they have paid for it, so a costly grammar slows the others by a quarter at
 * most.
 */
final class GrammarDebt {

	/** Enough for a grammar's first masks, which are slow only once. */
	private static final long CREDIT_NANOS = Duration.ofMillis(100).toNanos();

	private static final long LEAST_PAYMENT_NANOS = Duration.ofMillis(1).toNanos();

	private long nanos;

	void charge(long nanos) {
		this.nanos += nanos;
	}

	void payForStep(long passNanos) {
		this.nanos = Math.max(0, this.nanos - Math.max(LEAST_PAYMENT_NANOS, passNanos / 4));
	}

	boolean isOverdrawn() {
		return this.nanos > CREDIT_NANOS;
	}

	/** For a step that no other sequence has a use for. */
	void forgive() {
		this.nanos = Math.min(this.nanos, CREDIT_NANOS);
	}

}

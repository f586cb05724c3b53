package dev.formwork.generation;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

/** When a request has to end: at its time limit, or sooner if the server stops. */
final class Deadline {

	private final long limit;

	private final Shutdown shutdown;

	Deadline(Duration time, Shutdown shutdown) {
		this.limit = System.nanoTime() + time.toNanos();
		this.shutdown = shutdown;
	}

	/** Why the reply should be wound down now, or null if there is no hurry. */
	@Nullable String pressure() {
		if (isServerClosing()) {
			return "the server is stopping";
		}
		return isLate() ? "the time for a request ran out (formwork.limits.request-time)" : null;
	}

	boolean isLate() {
		return System.nanoTime() - this.limit > 0;
	}

	boolean isServerClosing() {
		return this.shutdown.hasReached(Shutdown.Stage.CLOSING);
	}

	/** Whether there is no time left even for winding down. */
	boolean isOver() {
		return this.shutdown.hasReached(Shutdown.Stage.OVER);
	}

}

package dev.formwork.generation;

import java.time.Duration;

/**
 * A model's scheduler at its latest step.
 *
 * @param time by {@link System#nanoTime()}
 * @param runningBytes the KV caches of the running sequences
 * @param prefixBytes the KV caches in the prefix cache
 */
public record SchedulerStatus(long time, int running, int waiting, int batchSize, long runningBytes, long prefixBytes,
		long budgetBytes) {

	/** How long the current step has been running; zero if the scheduler is idle. */
	public Duration busyFor() {
		return (this.running + this.waiting > 0) ? Duration.ofNanos(System.nanoTime() - this.time) : Duration.ZERO;
	}

}

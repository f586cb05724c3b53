package dev.formwork.automaton;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;

/**
 * Runs out when the current thread has used so much processor time. Pauses for garbage
 * collection, and other work on the machine, do not count.
 */
final class ProcessorTimer {

	/** A virtual thread has no processor time, so it gets more of the wall clock's. */
	private static final int WALL_CLOCK_ALLOWANCE = 4;

	private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

	private final long limit;

	private final long wallStart = System.nanoTime();

	private final long processorStart = processorTime();

	ProcessorTimer(Duration limit) {
		this.limit = limit.toNanos();
	}

	boolean hasRunOut() {
		// The wall clock is far cheaper to read, and processor time cannot exceed it.
		long wall = System.nanoTime() - wallStart;
		return wall > limit
				&& ((processorStart < 0) ? wall / WALL_CLOCK_ALLOWANCE : processorTime() - processorStart) > limit;
	}

	private static long processorTime() {
		return THREADS.isCurrentThreadCpuTimeSupported() ? THREADS.getCurrentThreadCpuTime() : -1;
	}

}

package dev.formwork.generation.scheduler;

import java.time.Duration;
import java.util.function.BooleanSupplier;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Carries every reason to end a request early: an operator's Cancel or Finish now, the
 * time limit, and a shutdown. All of a request's sequences share one token. Any thread
 * may set it without blocking, and the scheduler reads it before each step.
 */
@Internal
public final class CancellationToken {

	private final BooleanSupplier serverClosing;

	private final BooleanSupplier serverStopped;

	private volatile boolean cancelled;

	private volatile boolean finishRequested;

	/** By {@link System#nanoTime()}. Null until the time limit is set. */
	private volatile @Nullable Long deadline;

	private volatile long windDownNanos;

	/**
	 * @param serverClosing whether a shutdown wants replies to be wound down
	 * @param serverStopped whether a shutdown allows no further forward pass
	 */
	public CancellationToken(BooleanSupplier serverClosing, BooleanSupplier serverStopped) {
		this.serverClosing = serverClosing;
		this.serverStopped = serverStopped;
	}

	/** Drops the request's sequences without completing their documents. */
	public void cancel() {
		this.cancelled = true;
	}

	public boolean isCancelled() {
		return this.cancelled;
	}

	/** Asks for the shortest valid ending of each document. */
	public void requestFinish() {
		this.finishRequested = true;
	}

	public boolean isFinishRequested() {
		return this.finishRequested;
	}

	/** Sets the time limit, counted from this call, with no limit on winding down. */
	public void expireAfter(Duration time) {
		expireAfter(time, Duration.ofNanos(Long.MAX_VALUE));
	}

	/**
	 * Sets the time limit, counted from this call.
	 * @param windDownTime how long after it the model may go on writing required values
	 */
	public void expireAfter(Duration time, Duration windDownTime) {
		this.windDownNanos = windDownTime.toNanos();
		this.deadline = System.nanoTime() + time.toNanos();
	}

	/** Whether the time limit has passed, and the time for winding down as well. */
	boolean isOverdue() {
		Long deadline = this.deadline;
		return deadline != null && System.nanoTime() - deadline > this.windDownNanos;
	}

	public boolean isExpired() {
		Long deadline = this.deadline;
		return deadline != null && System.nanoTime() - deadline > 0;
	}

	public boolean isServerClosing() {
		return this.serverClosing.getAsBoolean();
	}

	boolean isServerStopped() {
		return this.serverStopped.getAsBoolean();
	}

	/**
	 * Why the reply has run out of time, in words for its report, or null if it has not.
	 */
	@Nullable String timeoutReason() {
		if (isServerClosing()) {
			return "the server is stopping";
		}
		if (isOverdue()) {
			return "the time for a request ran out (formwork.limits.request-time), and the required values "
					+ "were not written within formwork.limits.wind-down-time";
		}
		return isExpired() ? "the time for a request ran out (formwork.limits.request-time)" : null;
	}

}

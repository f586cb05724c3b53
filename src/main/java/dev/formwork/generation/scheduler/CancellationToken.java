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

	/** By {@link System#nanoTime()}. Null until an operator asks. */
	private volatile @Nullable Long finishRequested;

	/** By {@link System#nanoTime()}. Null until the time limit is set. */
	private volatile @Nullable Long deadline;

	/** Why the deadline has passed, once it has. */
	private volatile String expiry = "the time for a request ran out (formwork.limits.request-time)";

	private volatile long windDownNanos = Long.MAX_VALUE;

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
		if (!isFinishRequested()) {
			this.finishRequested = System.nanoTime();
		}
	}

	public boolean isFinishRequested() {
		return this.finishRequested != null;
	}

	/**
	 * Sets the time limit, counted from this call.
	 * @param windDownTime how long after it, or after a Finish now, the model may go on
	 * writing required values
	 */
	public void expireAfter(Duration time, Duration windDownTime) {
		this.windDownNanos = windDownTime.toNanos();
		this.deadline = System.nanoTime() + time.toNanos();
	}

	/** Brings the time limit forward to now, unless it has passed. */
	public void expireNow(String reason) {
		if (!isExpired()) {
			this.expiry = reason;
			this.deadline = System.nanoTime() - 1;
		}
	}

	/** Whether the time for winding down has passed. */
	boolean isOverdue() {
		return hasPassed(this.deadline, this.windDownNanos) || hasPassed(this.finishRequested, this.windDownNanos);
	}

	/** Whether the time limit has passed, or the request is overdue. */
	public boolean isExpired() {
		return hasPassed(this.deadline, 0) || isOverdue();
	}

	private static boolean hasPassed(@Nullable Long time, long byNanos) {
		return time != null && System.nanoTime() - time > byNanos;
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
	public @Nullable String timeoutReason() {
		if (isServerClosing()) {
			return "the server is stopping"
					+ (isServerStopped() ? ", and has no time left to wind down (formwork.shutdown.close-time)" : "");
		}
		if (!isExpired()) {
			return null;
		}
		return (hasPassed(this.deadline, 0) ? this.expiry : "an operator finished the request")
				+ (isOverdue() ? ", and winding down took too long (formwork.limits.wind-down-time)" : "");
	}

}

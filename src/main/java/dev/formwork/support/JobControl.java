package dev.formwork.support;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/**
 * The running side of a {@link SharedJob}. Metered work asks it whether to go on, and
 * tells it when a clock has cut the work short.
 */
@Internal
public final class JobControl {

	private static final ScopedValue<JobControl> CURRENT = ScopedValue.newInstance();

	private volatile boolean stopped;

	private volatile boolean timedOut;

	/** Guarded by this. A thread is interrupted only while it waits for a turn. */
	private @Nullable Thread queued;

	JobControl() {
	}

	/** The one that the caller runs under, or else one that nobody can stop. */
	public static JobControl current() {
		return CURRENT.isBound() ? CURRENT.get() : new JobControl();
	}

	<T> T run(Supplier<T> work) {
		return ScopedValue.where(CURRENT, this).call(work::get);
	}

	synchronized void stop() {
		this.stopped = true;
		if (this.queued != null) {
			this.queued.interrupt();
		}
	}

	public boolean isStopped() {
		return this.stopped;
	}

	public void noteTimeout() {
		this.timedOut = true;
	}

	public boolean hasTimedOut() {
		return this.timedOut;
	}

	/** Waits for a turn, and returns without it if the job is stopped first. */
	public void take(HeavyWorkQueue.Turn turn) {
		synchronized (this) {
			if (this.stopped) {
				return;
			}
			this.queued = Thread.currentThread();
		}
		try {
			turn.takeInterruptibly();
		}
		catch (InterruptedException ex) {
			// Whoever else interrupts a job wants it to end too.
			stop();
		}
		finally {
			synchronized (this) {
				this.queued = null;
				if (this.stopped) {
					Thread.interrupted();
				}
			}
		}
	}

}

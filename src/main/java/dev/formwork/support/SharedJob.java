package dev.formwork.support;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

import com.github.benmanes.caffeine.cache.AsyncCache;

/**
 * Work on another thread, for one request or for several. Each waits for as long as its
 * {@link Patience} lasts, and the last one to give up stops the work.
 */
@Internal
public final class SharedJob<T> extends CompletableFuture<T> {

	private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

	private final JobControl control = new JobControl();

	/** Guarded by this. */
	private int waiters;

	private SharedJob() {
	}

	/**
	 * Waits for work of the caller's own. Whatever its patience throws is passed on.
	 * @throws CompletionException if the work fails
	 */
	public static <T> T run(Executor executor, Supplier<T> work) {
		return start(executor, work).await();
	}

	/**
	 * As {@link #run}, but all who ask for one key share the work and its result. A
	 * result that a clock has decided is not kept, since another try may have more luck.
	 * @param cache filled by this method alone
	 */
	public static <K, T> T share(AsyncCache<K, T> cache, K key, Supplier<T> work) {
		while (true) {
			SharedJob<T> job = (SharedJob<T>) cache.get(key, (_, executor) -> start(executor, work));
			try {
				return job.await();
			}
			catch (CancellationException othersGaveUpFirst) {
				Patience.check();
			}
			finally {
				if (job.isCancelled() || job.control.isStopped() || job.control.hasTimedOut()) {
					cache.asMap().remove(key, job);
				}
			}
		}
	}

	private static <T> SharedJob<T> start(Executor executor, Supplier<T> work) {
		SharedJob<T> job = new SharedJob<>();
		var _ = job.completeAsync(() -> job.control.run(work), executor);
		return job;
	}

	private T await() {
		synchronized (this) {
			this.waiters++;
		}
		try {
			while (!isDone()) {
				Patience.check();
				waitAWhile();
			}
			return join();
		}
		finally {
			leave();
		}
	}

	private void waitAWhile() {
		try {
			get(CHECK_INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (ExecutionException | TimeoutException ex) {
			// The caller looks at the job's state.
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new CompletionException(ex);
		}
	}

	/** Cancelling comes first, so that nobody sees what stopped work returns. */
	private synchronized void leave() {
		if (--this.waiters == 0 && cancel(false)) {
			this.control.stop();
		}
	}

}

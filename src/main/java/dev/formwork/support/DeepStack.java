package dev.formwork.support;

import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Moves long, recursive work off a virtual thread, which has a small stack and keeps its
 * carrier from the streams for as long as it computes.
 */
@Internal
public final class DeepStack {

	private static final Executor PLATFORM_THREADS = Executors
		.newCachedThreadPool(Thread.ofPlatform().name("validator-", 1).daemon().stackSize(64L << 20).factory());

	private DeepStack() {
	}

	/**
	 * Waits for the work, within the caller's {@link Patience}. On a platform thread it
	 * runs in place.
	 */
	public static <T> T call(Supplier<T> work) {
		if (!Thread.currentThread().isVirtual()) {
			return work.get();
		}
		try {
			return SharedJob.run(PLATFORM_THREADS, work);
		}
		catch (CompletionException ex) {
			throw (ex.getCause() instanceof RuntimeException cause) ? cause : ex;
		}
	}

}

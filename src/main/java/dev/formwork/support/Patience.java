package dev.formwork.support;

import java.util.function.Supplier;

/**
 * The reasons for which a request's thread stops waiting for a {@link SharedJob}: its
 * client has left, say, or its time is up. The web layer knows some of them and the
 * service others, so each adds a check for the length of a call.
 */
@Internal
public final class Patience {

	private static final ScopedValue<Runnable> CHECK = ScopedValue.newInstance();

	private Patience() {
	}

	/**
	 * Runs work whose waits end when this check, or that of an enclosing call, throws.
	 * @param check runs on the calling thread only, and must be quick
	 */
	public static <T> T limitedBy(Runnable check, Supplier<T> work) {
		Runnable outer = current();
		return ScopedValue.where(CHECK, () -> {
			outer.run();
			check.run();
		}).call(work::get);
	}

	static void check() {
		current().run();
	}

	private static Runnable current() {
		return CHECK.orElse(() -> {
		});
	}

	/** Unwinds a request that nobody is waiting for. */
	public static final class ClientGoneException extends RuntimeException {

		public ClientGoneException() {
			super("The client has closed the connection", null, false, false);
		}

	}

}

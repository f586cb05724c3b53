package dev.formwork.generation;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Sees the open requests out when the server stops.
 * <p>
 * It has the highest phase, so it runs while the web server still listens: probes see
 * readiness drop, the dashboard shows what is left, and a new request gets a 503 that a
 * proxy can safely take elsewhere. It blocks in {@link #stop()}, to which Spring's limit
 * on a phase does not apply, so its own properties alone say how long it takes.
 */
@Component
public class Shutdown implements SmartLifecycle {

	private static final Logger logger = LoggerFactory.getLogger(Shutdown.class);

	/** For the model's last step, and for sending the replies. */
	private static final Duration LAST_CALL = Duration.ofSeconds(1);

	private final ShutdownProperties properties;

	private final boolean immediate;

	private volatile Stage stage = Stage.SERVING;

	private volatile boolean running;

	private int visits;

	Shutdown(ShutdownProperties properties, Environment environment) {
		this.properties = properties;
		this.immediate = "immediate".equalsIgnoreCase(environment.getProperty("server.shutdown"));
	}

	/**
	 * Keeps the server from stopping until the result is closed.
	 * @throws GenerationException if it is stopping already
	 */
	public synchronized Visit admit() {
		if (this.stage != Stage.SERVING) {
			throw refusal();
		}
		this.visits++;
		return this::leave;
	}

	private synchronized void leave() {
		this.visits--;
		notifyAll();
	}

	static GenerationException refusal() {
		return new GenerationException(GenerationException.Kind.SERVER_STOPPING,
				"The server is stopping, and has written nothing for this request. Send it again.");
	}

	boolean hasReached(Stage stage) {
		return this.stage.compareTo(stage) >= 0;
	}

	@Override
	public void start() {
		this.stage = Stage.SERVING;
		this.running = true;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public synchronized void stop() {
		try {
			if (!this.immediate) {
				pass(Stage.DRAINING, this.properties.drainTime(), "to finish (formwork.shutdown.drain-time)");
				pass(Stage.CLOSING, this.properties.closeTime(), "to be wound down (formwork.shutdown.close-time)");
				pass(Stage.OVER, LAST_CALL, "to end where they stand");
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		finally {
			this.stage = Stage.OVER;
			this.running = false;
		}
	}

	private void pass(Stage stage, Duration limit, String purpose) throws InterruptedException {
		this.stage = stage;
		if (this.visits > 0) {
			logger.info("Stopping: open requests ({}) have {} s {}", this.visits, limit.toSeconds(), purpose);
		}
		long end = System.nanoTime() + limit.toNanos();
		while (this.visits > 0 && end - System.nanoTime() > 0) {
			TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
		}
	}

	/** One open request. */
	public interface Visit extends AutoCloseable {

		@Override
		void close();

	}

	enum Stage {

		SERVING,

		/** No request is admitted. The open ones go on untouched. */
		DRAINING,

		/** Replies that have begun are wound down, and the other requests refused. */
		CLOSING,

		/** The model is not asked for another token. */
		OVER

	}

}

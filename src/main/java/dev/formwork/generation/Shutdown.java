package dev.formwork.generation;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

import dev.formwork.generation.scheduler.CancellationToken;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Lets the open requests end when the server stops. New requests are refused at once.
 * Open ones have {@code drain-time} to end by themselves, then {@code close-time} to be
 * wound down to valid documents, and are then ended without the model.
 * <p>
 * It has the highest lifecycle phase, so it runs while the web server still listens:
 * probes see readiness drop, the dashboard shows what is left, and a new request gets a
 * 503 that a proxy can safely retry elsewhere. It blocks in {@link #stop()}, to which
 * Spring's limit on a phase does not apply, so only its own properties decide how long it
 * takes.
 */
@Component
public class Shutdown implements SmartLifecycle {

	private static final Logger logger = LoggerFactory.getLogger(Shutdown.class);

	/** For the model's last step, and for sending the replies. */
	private static final Duration FINAL_WAIT = Duration.ofSeconds(1);

	private final ShutdownProperties properties;

	private final boolean immediate;

	private volatile Stage stage = Stage.SERVING;

	private volatile boolean running;

	private int openRequests;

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
		this.openRequests++;
		return this::leave;
	}

	private synchronized void leave() {
		this.openRequests--;
		notifyAll();
	}

	static GenerationException refusal() {
		return new GenerationException(GenerationException.Kind.SERVER_STOPPING,
				"The server is stopping, and has written nothing for this request. Send it again.");
	}

	/** A token for a new request, through which it learns of a shutdown. */
	CancellationToken newCancellationToken() {
		return new CancellationToken(this::isClosing, () -> this.stage == Stage.OVER);
	}

	boolean isClosing() {
		return this.stage.compareTo(Stage.CLOSING) >= 0;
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
				waitIn(Stage.DRAINING, this.properties.drainTime(), "to finish (formwork.shutdown.drain-time)");
				waitIn(Stage.CLOSING, this.properties.closeTime(), "to be wound down (formwork.shutdown.close-time)");
				waitIn(Stage.OVER, FINAL_WAIT, "to end where they stand");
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

	private void waitIn(Stage stage, Duration limit, String purpose) throws InterruptedException {
		this.stage = stage;
		if (this.openRequests > 0) {
			logger.info("Stopping: open requests ({}) have {} s {}", this.openRequests, limit.toSeconds(), purpose);
		}
		long end = System.nanoTime() + limit.toNanos();
		while (this.openRequests > 0 && end - System.nanoTime() > 0) {
			TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
		}
	}

	/** One open request. */
	public interface Visit extends AutoCloseable {

		@Override
		void close();

	}

	private enum Stage {

		SERVING,

		/** No request is admitted. The open ones go on untouched. */
		DRAINING,

		/** Replies that have begun are wound down, and the other requests refused. */
		CLOSING,

		/** The model is not asked for another token. */
		OVER

	}

}

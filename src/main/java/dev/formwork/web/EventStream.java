package dev.formwork.web;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.support.Internal;
import dev.formwork.support.Patience.ClientGoneException;
import jakarta.servlet.http.HttpServletResponse;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.http.HttpHeaders;

/**
 * Writes server-sent events. Events are buffered until the generation has no more ready,
 * and then go out in one write. The buffer has a fixed size, so a slow client's backlog
 * stays in the generation, where it is far smaller than as JSON.
 */
@Internal
public final class EventStream {

	private static final int BUFFER_BYTES = 32 << 10;

	private final Exchange exchange;

	private final JsonMapper json;

	private final long keepAliveNanos;

	private final Buffer pending = new Buffer();

	private Runnable keepAlive = () -> append(": keep-alive\n\n");

	private boolean clientGone;

	private long lastWrite = System.nanoTime();

	EventStream(Exchange exchange, JsonMapper json, StreamProperties properties) {
		this.exchange = exchange;
		this.json = json;
		this.keepAliveNanos = properties.keepAlive().toNanos();
		HttpServletResponse response = exchange.response();
		response.setContentType("text/event-stream;charset=UTF-8");
		response.setHeader(HttpHeaders.CACHE_CONTROL, "no-cache");
		// Stops nginx from buffering the stream.
		response.setHeader("X-Accel-Buffering", "no");
	}

	public void send(Object data) {
		append("data: ");
		this.json.writeValue(this.pending, data);
		append("\n\n");
	}

	public void send(String event, Object data) {
		append("event: " + event + "\n");
		send(data);
	}

	/** Has a silent stream send this event, in place of a comment. */
	public void keepAliveWith(String event, Object data) {
		this.keepAlive = () -> send(event, data);
	}

	/** Sends one line as it is, and not as JSON. */
	public void sendLine(String data) {
		append("data: " + data + "\n\n");
	}

	/**
	 * Streams a generation to its end. The HTTP status is sent before anything can fail,
	 * so a failure is reported as the stream's last event.
	 */
	public void relay(Generation generation, Consumer<GenerationEvent> events, Runnable onSuccess,
			Consumer<ApiException> onFailure) {
		try {
			this.exchange.follow(generation, events, this::flush);
			onSuccess.run();
		}
		catch (ClientGoneException ex) {
			throw ex;
		}
		catch (RuntimeException ex) {
			onFailure.accept(ApiErrors.translate(ex));
		}
		flush();
	}

	private void flush() {
		if (this.pending.size() == 0 && System.nanoTime() - this.lastWrite >= this.keepAliveNanos) {
			this.keepAlive.run();
		}
		if (this.pending.size() > 0) {
			transmit();
		}
		if (this.clientGone) {
			throw new ClientGoneException();
		}
	}

	/** A failure waits for the next {@link #flush}, as this may run inside a listener. */
	private void transmit() {
		try {
			if (!this.clientGone) {
				this.pending.writeTo(this.exchange.response().getOutputStream());
				this.exchange.response().flushBuffer();
			}
		}
		catch (IOException ex) {
			this.clientGone = true;
		}
		this.pending.reset();
		this.lastWrite = System.nanoTime();
	}

	private void append(String text) {
		this.pending.writeBytes(text.getBytes(StandardCharsets.UTF_8));
	}

	private final class Buffer extends ByteArrayOutputStream {

		@Override
		public synchronized void write(byte[] bytes, int offset, int length) {
			if (size() + length > BUFFER_BYTES) {
				transmit();
			}
			super.write(bytes, offset, length);
		}

	}

}

package dev.formwork.web;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.GenerationService;
import dev.formwork.generation.MemoryLedger;
import dev.formwork.generation.Questionnaire;
import dev.formwork.generation.Submission;
import dev.formwork.generation.WaitingRoom;
import dev.formwork.support.Internal;
import dev.formwork.support.Patience;
import dev.formwork.support.Patience.ClientGoneException;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * One POST and its connection, which it watches while a reply is prepared and generated.
 * <p>
 * Tomcat learns of a closed connection when it writes, but a blocking reply has nothing
 * to write until the end, and clients that time out try again. So once the body is read,
 * the request is made asynchronous with a read listener, in which mode
 * {@code available()} looks at the socket, and counts its end as input.
 */
@Internal
public final class Exchange implements AutoCloseable {

	public static final String ATTRIBUTE = "dev.formwork.web.Exchange";

	private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

	private final HttpServletRequest request;

	private final HttpServletResponse response;

	private final WaitingRoom.Ticket ticket;

	private final byte[] body;

	private final MemoryLedger.Reservation memory;

	private @Nullable AsyncContext watch;

	private long lastLook = System.nanoTime();

	/** A blocking reply is written after its generation is closed. */
	private MemoryLedger.@Nullable Reservation reply;

	Exchange(HttpServletRequest request, HttpServletResponse response, byte[] body, WaitingRoom.Ticket ticket,
			MemoryLedger.Reservation memory) {
		this.memory = memory;
		this.request = request;
		this.response = response;
		this.body = body;
		this.ticket = ticket;
	}

	/**
	 * The request's id with another prefix: {@code req_abc} gives {@code chatcmpl-abc}.
	 */
	public String replyId(String prefix) {
		return prefix + requestId().substring(RequestIdFilter.PREFIX.length());
	}

	private String requestId() {
		return Objects.requireNonNull(this.response.getHeader(RequestIdFilter.HEADER));
	}

	HttpServletResponse response() {
		return this.response;
	}

	public WaitingRoom.Ticket ticket() {
		return this.ticket;
	}

	/**
	 * Books the memory for JSON that the request is about to parse: its body, and
	 * whatever stored input that refers to.
	 */
	public void admit(byte[] json) {
		this.ticket.grow(json.length);
		this.memory.addParsedBody(json);
	}

	/** The length of a request's prompt, for a route that generates nothing. */
	public int countTokens(GenerationService service, GenerationRequest request) {
		return whileConnected(() -> service.countTokens(request, this.ticket));
	}

	public Generation start(GenerationService service, GenerationRequest request) {
		return start((submission) -> service.start(submission, request, this.ticket));
	}

	public Generation start(GenerationService service, Questionnaire questionnaire) {
		return start((submission) -> service.start(submission, questionnaire, this.ticket));
	}

	private Generation start(Function<Submission, Generation> starter) {
		String key = Objects.requireNonNullElse(this.request.getRemoteUser(), "");
		Submission submission = new Submission(requestId(), this.request.getRequestURI(), this.body, key);
		Generation generation = whileConnected(() -> starter.apply(submission));
		this.reply = generation.keepReplyMemory();
		return generation;
	}

	/** Runs work, and stops whatever it has others compile if the client leaves. */
	public <T> T whileConnected(Supplier<T> work) {
		return Patience.limitedBy(this::requireClient, work);
	}

	/**
	 * Waits for a generation to finish.
	 * @throws ClientGoneException if the client disconnects first
	 */
	public void await(Generation generation) {
		follow(generation, (_) -> {
		}, () -> {
		});
	}

	/**
	 * As {@link #await}, passing on the events.
	 * @param pause runs before each wait for more events
	 */
	void follow(Generation generation, Consumer<GenerationEvent> events, Runnable pause) {
		beginWatch();
		while (!generation.isFinished()) {
			pause.run();
			generation.poll(WATCH_INTERVAL, events);
			requireClient();
		}
	}

	private void beginWatch() {
		try {
			if (this.watch == null) {
				this.watch = this.request.startAsync();
				this.watch.setTimeout(0);
				this.request.getInputStream().setReadListener(new IdleListener());
			}
		}
		catch (IOException ex) {
			throw new ClientGoneException();
		}
	}

	private void requireClient() {
		if (System.nanoTime() - this.lastLook < WATCH_INTERVAL.toNanos()) {
			return;
		}
		this.lastLook = System.nanoTime();
		beginWatch();
		try {
			if (this.request.getInputStream().available() > 0) {
				throw new ClientGoneException();
			}
		}
		catch (IOException ex) {
			throw new ClientGoneException();
		}
	}

	@Override
	public void close() {
		if (this.reply != null) {
			this.reply.close();
		}
		// After a failed write the container ends the request itself.
		if (this.watch != null && this.request.isAsyncStarted()) {
			this.watch.complete();
		}
	}

	private static final class IdleListener implements ReadListener {

		@Override
		public void onDataAvailable() {
		}

		@Override
		public void onAllDataRead() {
		}

		@Override
		public void onError(Throwable failure) {
		}

	}

}

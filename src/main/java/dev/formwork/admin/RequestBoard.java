package dev.formwork.admin;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.generation.RequestObserver;
import dev.formwork.generation.RequestTrace;
import dev.formwork.support.Internal;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Knows the live requests, the latest finished ones and the latest fallback events. */
@Component
@Internal
public class RequestBoard implements RequestObserver, MeterBinder {

	/** Longer than the pause between two polls of a page, so probing has no gaps. */
	private static final Duration PROBING_AFTER_POLL = Duration.ofSeconds(3);

	/** Closing a document early can fill thousands of values, each with an event. */
	private static final int EVENTS_PER_REQUEST = 100;

	private static final Logger logger = LoggerFactory.getLogger(RequestBoard.class);

	private final Map<String, Live> live = new ConcurrentHashMap<>();

	/** The latest comes first. */
	private final Deque<LoggedEvent> events = new ArrayDeque<>();

	private final History history;

	private final int maxEvents;

	private final RequestReader reader;

	private final RequestLog log;

	RequestBoard(AdminProperties properties, RequestReader reader, RequestLog log) {
		this.history = new History(properties.historyRequests(), properties.historySize().toBytes());
		this.maxEvents = properties.historyEvents();
		this.reader = reader;
		this.log = log;
	}

	@Override
	public void onStart(RequestTrace request) {
		this.live.put(request.id(), new Live(request, new CopyOnWriteArrayList<>()));
		this.log.expect(request.id());
	}

	@Override
	public void onFallback(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema) {
		Live owner = this.live.get(request.id());
		// Events that can come in floods get half of the limit, so that there is still
		// room for those that say how the request ended.
		boolean floods = event.type() == FallbackEvent.Type.VALUE_FILLED
				|| event.type() == FallbackEvent.Type.KEYWORD_RELAXED
				|| event.type() == FallbackEvent.Type.VALUE_OVERRULED
				|| event.type() == FallbackEvent.Type.WHITESPACE_CAPPED
				|| event.type() == FallbackEvent.Type.DIGITS_CAPPED;
		if (owner == null || owner.events().size() >= EVENTS_PER_REQUEST * (floods ? 1 : 2)) {
			return;
		}
		LoggedEvent logged = this.reader.event(request, event, schema);
		owner.events().add(logged);
		synchronized (this.events) {
			this.events.addFirst(logged);
			if (this.events.size() > this.maxEvents) {
				this.events.removeLast();
			}
		}
	}

	@Override
	public void onEnd(RequestTrace request) {
		try {
			this.log.ended(request);
			detail(request.id()).ifPresent(this.history::add);
		}
		catch (RuntimeException ex) {
			// Reading a trace calls the constraint engine, which may be what failed.
			logger.warn("Request {} is left out of the history", request.id(), ex);
		}
		finally {
			this.live.remove(request.id());
		}
	}

	@Override
	public void bindTo(MeterRegistry meters) {
		Gauge.builder("formwork.live.requests", this.live, Map::size)
			.description("Requests under way")
			.register(meters);
		Gauge.builder("formwork.stuck.requests", this, (board) -> board.stuck().size())
			.description("Requests under way that have a diagnosis")
			.register(meters);
	}

	public int liveCount() {
		return this.live.size();
	}

	public List<RequestSummary> stuck() {
		return live().stream().filter((request) -> request.diagnosis() != null).toList();
	}

	/** Stuck requests come first. */
	List<RequestSummary> live() {
		return this.live.values()
			.stream()
			.map((one) -> this.reader.summary(one.trace()))
			.filter((request) -> request.outcome() == null)
			.sorted(RequestSummary.URGENCY)
			.toList();
	}

	List<RequestSummary> recent() {
		return this.history.summaries();
	}

	/** Returns a request's detail and, if it is live, probes its next steps' masks. */
	Optional<RequestDetail> watch(String id) {
		trace(id).ifPresent((request) -> request.watch(PROBING_AFTER_POLL));
		return detail(id);
	}

	Optional<RequestDetail> detail(String id) {
		Live one = this.live.get(id);
		return (one != null) ? Optional.of(this.reader.detail(one.trace(), List.copyOf(one.events())))
				: this.history.find(id);
	}

	/** Returns false if no such request is live. */
	boolean act(String id, Action action) {
		Optional<RequestTrace> request = trace(id);
		request.ifPresent(action::applyTo);
		return request.isPresent();
	}

	private Optional<RequestTrace> trace(String id) {
		return Optional.ofNullable(this.live.get(id)).map(Live::trace);
	}

	/** The latest first. A filter that is null or empty lets everything through. */
	List<LoggedEvent> events(@Nullable String type, @Nullable String schemaId) {
		synchronized (this.events) {
			return this.events.stream()
				.filter((event) -> !StringUtils.hasLength(type) || event.type().equals(type))
				.filter((event) -> !StringUtils.hasLength(schemaId)
						|| (event.schema() != null && event.schema().id().equals(schemaId)))
				.toList();
		}
	}

	private record Live(RequestTrace trace, List<LoggedEvent> events) {
	}

}

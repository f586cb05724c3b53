package dev.formwork.admin;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import dev.formwork.admin.schemas.FieldTallies;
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

	private static final Logger logger = LoggerFactory.getLogger(RequestBoard.class);

	private final Map<String, LiveRequest> live = new ConcurrentHashMap<>();

	/** The latest comes first. */
	private final Deque<LoggedEvent> events = new ArrayDeque<>();

	private final History history;

	/**
	 * Kept apart, since a client that is refused may try again hundreds of times a
	 * second.
	 */
	private final History refusals;

	private final AdminProperties properties;

	private final RequestReader reader;

	private final RequestLog log;

	private final FieldTallies tallies;

	RequestBoard(AdminProperties properties, RequestReader reader, RequestLog log, FieldTallies tallies) {
		this.history = new History(properties.historyRequests(), properties.historySize().toBytes());
		this.refusals = new History(properties.historyRequests(), properties.historySize().toBytes() / 4);
		this.properties = properties;
		this.reader = reader;
		this.log = log;
		this.tallies = tallies;
	}

	@Override
	public boolean wantsFields() {
		return this.properties.recordFields();
	}

	@Override
	public void onStart(RequestTrace request) {
		this.live.put(request.id(), new LiveRequest(request));
		this.log.expect(request.id());
	}

	@Override
	public void onFallback(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema) {
		if (schema != null) {
			this.tallies.count(schema.id(), event);
		}
		LiveRequest owner = this.live.get(request.id());
		LoggedEvent logged = this.reader.event(request, event, schema);
		if (owner == null || !owner.add(event.type(), logged)) {
			return;
		}
		synchronized (this.events) {
			this.events.addFirst(logged);
			if (this.events.size() > this.properties.historyEvents()) {
				this.events.removeLast();
			}
		}
	}

	@Override
	public void onEnd(RequestTrace request) {
		try {
			this.log.ended(request);
			boolean refused = Objects.requireNonNull(request.ending()).outcome() == RequestTrace.Outcome.REFUSED;
			detail(request.id()).ifPresent((refused ? this.refusals : this.history)::add);
		}
		catch (RuntimeException ex) {
			// Reading a trace calls the constraint engine, which may be what failed.
			logger.warn("Request {} is left out of the history", request.id(), ex);
		}
		finally {
			this.live.remove(request.id());
		}
	}

	void addRefusal(RequestDetail request) {
		this.refusals.add(request);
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
			.map(this.reader::summary)
			.filter((request) -> request.outcome() == null)
			.sorted(RequestSummary.URGENCY)
			.toList();
	}

	List<RequestSummary> recent() {
		return this.history.summaries();
	}

	List<RequestSummary> refused() {
		return this.refusals.summaries();
	}

	Stream<RequestSummary> all() {
		return Stream.of(live(), recent(), refused()).flatMap(List::stream);
	}

	/** Returns a request's detail and, if it is live, probes its next steps' masks. */
	Optional<RequestDetail> watch(String id) {
		trace(id).ifPresent((request) -> request.watch(PROBING_AFTER_POLL));
		return detail(id);
	}

	Optional<RequestDetail> detail(String id) {
		return Optional.ofNullable(this.live.get(id))
			.map(this.reader::detail)
			.or(() -> this.history.find(id))
			.or(() -> this.refusals.find(id));
	}

	/** Returns false if no such request is live. */
	boolean act(String id, Action action) {
		Optional<RequestTrace> request = trace(id);
		request.ifPresent(action::applyTo);
		return request.isPresent();
	}

	private Optional<RequestTrace> trace(String id) {
		return Optional.ofNullable(this.live.get(id)).map(LiveRequest::trace);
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

}

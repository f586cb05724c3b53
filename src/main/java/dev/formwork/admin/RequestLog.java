package dev.formwork.admin;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.generation.RequestTrace;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.support.Internal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Gives each request one line in the log, without its text, and counts it by its outcome.
 * It is a filter too, for the requests that are refused before they have a trace.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
@Internal
public class RequestLog extends OncePerRequestFilter {

	private static final Logger log = LoggerFactory.getLogger(RequestLog.class);

	private static final Set<String> GENERATING = Set.of("/v1/chat/completions", "/v1/completions", "/v1/responses",
			"/v1/decisions", "/v1/messages");

	/** The requests under way that will be logged when their traces end. */
	private final Set<String> traced = ConcurrentHashMap.newKeySet();

	private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);

	private final Counter promptTokens;

	private final Counter cachedTokens;

	RequestLog(MeterRegistry meters) {
		for (Outcome outcome : Outcome.values()) {
			this.outcomes.put(outcome,
					Counter.builder("formwork.requests")
						.description("Requests that have ended")
						.tag("outcome", Wording.code(outcome))
						.register(meters));
		}
		this.promptTokens = Counter.builder("formwork.prompt.tokens").description("Tokens in prompts").register(meters);
		this.cachedTokens = Counter.builder("formwork.prompt.cached.tokens")
			.description("Tokens in prompts that came from the prefix cache")
			.register(meters);
	}

	@Override
	protected boolean shouldNotFilter(HttpServletRequest request) {
		return !request.getMethod().equals("POST") || !GENERATING.contains(request.getServletPath());
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		String id = String.valueOf(response.getHeader("x-request-id"));
		try {
			chain.doFilter(request, response);
		}
		finally {
			if (!this.traced.remove(id)) {
				counter(Outcome.REFUSED).increment();
				log.info("Request {} refused: status={}", id, response.getStatus());
			}
		}
	}

	void expect(String id) {
		this.traced.add(id);
	}

	void ended(RequestTrace request) {
		RequestTrace.Ending ending = Objects.requireNonNull(request.ending());
		RequestTrace.Prepared prepared = request.prepared();
		List<SequenceTrace> choices = request.choices();
		long millis = TimeUnit.NANOSECONDS.toMillis(ending.time() - request.started());
		counter(ending.outcome()).increment();
		if (prepared == null || choices.isEmpty()) {
			log.info("Request {} {}: ms={}", request.id(), Wording.code(ending.outcome()), millis);
			return;
		}
		SequenceTrace first = choices.getFirst();
		CompiledSchema schema = first.progress().schema();
		int promptTokens = first.promptTokens() + request.furtherPromptTokens();
		this.promptTokens.increment(promptTokens);
		this.cachedTokens.increment(first.cachedTokens());
		log.info("Request {} {}: model={} schema={} prompt_tokens={} cached_tokens={} tokens={} ms={}", request.id(),
				Wording.code(ending.outcome()), prepared.model().loaded().id(),
				(schema != null) ? schema.cached().id() : "none", promptTokens, first.cachedTokens(),
				request.discardedTokens() + choices.stream().mapToInt((choice) -> choice.progress().length()).sum(),
				millis);
	}

	public long count(Outcome outcome) {
		return (long) counter(outcome).count();
	}

	/** The share of all prompts' tokens that came from the prefix cache. */
	public double cachedShare() {
		return this.cachedTokens.count() / Math.max(1, this.promptTokens.count());
	}

	private Counter counter(Outcome outcome) {
		return Objects.requireNonNull(this.outcomes.get(outcome));
	}

}

package dev.formwork.admin;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.generation.RequestTrace;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.generation.Usage;
import dev.formwork.support.Internal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Component;

/**
 * Gives each request one line in the log, without its text, and counts it by its outcome.
 */
@Component
@Internal
public class RequestLog {

	private static final Logger log = LoggerFactory.getLogger(RequestLog.class);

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

	/**
	 * Logs a request that has been answered, unless it had a trace. Returns whether it
	 * had none.
	 */
	boolean refusedIfUntraced(String id, int status) {
		boolean untraced = !this.traced.remove(id);
		if (untraced) {
			counter(Outcome.REFUSED).increment();
			log.info("Request {} refused: status={}", id, status);
		}
		return untraced;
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
		CompiledSchema schema = choices.getFirst().progress().schema();
		Usage usage = request.usage();
		this.promptTokens.increment(usage.promptTokens());
		this.cachedTokens.increment(usage.cachedTokens());
		String reason = choices.stream()
			.flatMap((choice) -> Stream.ofNullable(choice.result()))
			.flatMap((result) -> Stream.ofNullable(result.reason()))
			.findFirst()
			.map(" reason=\"%s\""::formatted)
			.orElse("");
		log.info("Request {} {}: model={} schema={} prompt_tokens={} cached_tokens={} tokens={} ms={}{}", request.id(),
				Wording.code(ending.outcome()), prepared.model().loaded().id(),
				(schema != null) ? schema.cached().id() : "none", usage.promptTokens(), usage.cachedTokens(),
				usage.completionTokens(), millis, reason);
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

package dev.formwork.admin.status;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

import dev.formwork.admin.Wording;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.generation.RequestObserver;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;

import org.springframework.stereotype.Component;

/** The meters that the model's thread feeds. */
@Component
class TokenMetrics implements RequestObserver.Timings {

	private final Timer queue;

	private final Timer firstToken;

	private final Timer perToken;

	private final Timer mask;

	/** By {@link Origin}, in its order. */
	private final List<Counter> tokens;

	private final Counter drafted;

	private final Counter accepted;

	TokenMetrics(MeterRegistry meters) {
		this.drafted = Counter.builder("formwork.speculation.drafted")
			.description("Guesses at tokens that a forward pass has read")
			.register(meters);
		this.accepted = Counter.builder("formwork.speculation.accepted")
			.description("Guesses that the model then wrote, each of which saved a pass")
			.register(meters);
		this.queue = Timer.builder("formwork.queue.time")
			.description("Time from a sequence's submission until the model takes it up")
			.register(meters);
		this.firstToken = Timer.builder("formwork.first.token.time")
			.description("Time from a request's arrival until a choice's first sampled token")
			.register(meters);
		this.perToken = Timer.builder("formwork.token.time")
			.description("Time from one sampled token of a sequence to the next")
			.register(meters);
		this.mask = Timer.builder("formwork.mask.time").description("Time to compute a token mask").register(meters);
		this.tokens = Arrays.stream(Origin.values())
			.map((origin) -> Counter.builder("formwork.tokens")
				.description("Tokens written, by who chose them")
				.tag("origin", Wording.code(origin))
				.register(meters))
			.toList();
	}

	@Override
	public void queued(long nanos) {
		this.queue.record(nanos, TimeUnit.NANOSECONDS);
	}

	@Override
	public void firstToken(long nanos) {
		this.firstToken.record(nanos, TimeUnit.NANOSECONDS);
	}

	@Override
	public void betweenTokens(long nanos) {
		this.perToken.record(nanos, TimeUnit.NANOSECONDS);
	}

	@Override
	public void masked(long nanos) {
		this.mask.record(nanos, TimeUnit.NANOSECONDS);
	}

	@Override
	@SuppressWarnings("EnumOrdinal")
	public void wrote(Origin origin) {
		this.tokens.get(origin.ordinal()).increment();
	}

	@Override
	public void drafted(int guesses) {
		this.drafted.increment(guesses);
	}

	@Override
	public void guessed() {
		this.accepted.increment();
	}

	double tokens() {
		return this.tokens.stream().mapToDouble(Counter::count).sum();
	}

	Timer firstTokenTime() {
		return this.firstToken;
	}

	Timer maskTime() {
		return this.mask;
	}

}

package dev.formwork.admin.status;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import org.jspecify.annotations.Nullable;

import org.springframework.stereotype.Component;

/** Reads the meters every few seconds, and keeps the last minutes for the plots. */
@Component
class Timeline implements AutoCloseable {

	private static final int PERIOD_SECONDS = 3;

	private static final int POINTS = 100;

	private final ScheduledExecutorService clock = Executors
		.newSingleThreadScheduledExecutor(Thread.ofPlatform().name("timeline").daemon().factory());

	private final Deque<Totals> readings = new ArrayDeque<>();

	private final TokenMetrics tokens;

	private final MeterRegistry meters;

	@SuppressWarnings("FutureReturnValueIgnored")
	Timeline(TokenMetrics tokens, MeterRegistry meters) {
		this.tokens = tokens;
		this.meters = meters;
		this.clock.scheduleWithFixedDelay(this::read, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
	}

	synchronized void read() {
		Timer firstToken = this.tokens.firstTokenTime();
		Timer mask = this.tokens.maskTime();
		this.readings.addLast(new Totals(System.currentTimeMillis() / 1000.0, this.tokens.tokens(), firstToken.count(),
				firstToken.totalTime(TimeUnit.MILLISECONDS), mask.count(), mask.totalTime(TimeUnit.MICROSECONDS),
				this.meters.find("formwork.fallbacks").counters().stream().mapToDouble(Counter::count).sum()));
		if (this.readings.size() > POINTS + 1) {
			this.readings.removeFirst();
		}
	}

	/** A mean is null for a period with nothing to average. */
	synchronized Series series() {
		Series series = new Series(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>(),
				new ArrayList<>());
		Totals before = null;
		for (Totals now : this.readings) {
			if (before != null) {
				series.time().add(Math.round(now.seconds()));
				series.tokensPerSecond().add(ratio(now.tokens() - before.tokens(), now.seconds() - before.seconds()));
				series.firstTokenMillis()
					.add(ratio(now.firstTokenMillis() - before.firstTokenMillis(),
							now.firstTokens() - before.firstTokens()));
				series.maskMicros().add(ratio(now.maskMicros() - before.maskMicros(), now.masks() - before.masks()));
				series.fallbacks().add(Math.round(now.fallbacks() - before.fallbacks()));
			}
			before = now;
		}
		return series;
	}

	private static @Nullable Double ratio(double amount, double count) {
		return (count > 0) ? Math.round(10 * amount / count) / 10.0 : null;
	}

	@Override
	public void close() {
		this.clock.shutdownNow();
	}

	record Series(List<Long> time, List<@Nullable Double> tokensPerSecond, List<@Nullable Double> firstTokenMillis,
			List<@Nullable Double> maskMicros, List<Long> fallbacks) {
	}

	private record Totals(double seconds, double tokens, double firstTokens, double firstTokenMillis, double masks,
			double maskMicros, double fallbacks) {
	}

}

package dev.formwork.constraint;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

import dev.formwork.schema.KeywordNames;
import dev.formwork.support.Texts;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import tools.jackson.databind.node.StringNode;

import org.springframework.stereotype.Component;

/** Tells operators of every fallback event, in the log and in a counter. */
@Component
public class FallbackLog {

	private static final Logger logger = LoggerFactory.getLogger(FallbackLog.class);

	private static final int LONGEST_POINTER = 200;

	private static final String OTHER_KEYWORD = "other";

	private final Map<FallbackEvent.Type, Counter> counters = new EnumMap<>(FallbackEvent.Type.class);

	private final Meter.MeterProvider<Counter> overruled;

	FallbackLog(MeterRegistry meters) {
		this.overruled = Counter.builder("formwork.values.overruled")
			.description("Values that a schema changed, by the keyword that did")
			.withRegistry(meters);
		// An alert needs a series before the first value is overruled.
		this.overruled.withTag("keyword", OTHER_KEYWORD);
		for (FallbackEvent.Type type : FallbackEvent.Type.values()) {
			this.counters.put(type,
					Counter.builder("formwork.fallbacks")
						.description("Departures from plain enforcement")
						.tag("type", type.code())
						.register(meters));
		}
	}

	public void record(String requestId, FallbackEvent event) {
		Objects.requireNonNull(this.counters.get(event.type())).increment();
		if (event.type() == FallbackEvent.Type.VALUE_OVERRULED) {
			String keyword = Objects.toString(event.keyword(), "");
			this.overruled.withTag("keyword", KeywordNames.ALL.contains(keyword) ? keyword : OTHER_KEYWORD).increment();
		}
		// The detail can quote the output, which stays out of logs. The pointer is quoted
		// because its keys are users' text.
		String pointer = Texts.keepChars(event.pointer(), LONGEST_POINTER, "");
		logger.atLevel((event.type() == FallbackEvent.Type.ENGINE_FAULT) ? Level.ERROR : Level.INFO)
			.log("Request {}: {} at {}", requestId, event.type().code(), StringNode.valueOf(pointer));
	}

}

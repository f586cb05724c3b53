package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.FallbackLog;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one choice's fallback events for its report, over all its attempts, and passes
 * each to the log and the dashboard.
 */
final class FallbackRecorder {

	private final RequestTrace trace;

	private final FallbackLog log;

	private final List<FallbackEvent> events = new ArrayList<>();

	FallbackRecorder(RequestTrace trace, FallbackLog log) {
		this.trace = trace;
		this.log = log;
	}

	void record(Finding finding) {
		this.events.add(finding.event());
		this.log.record(this.trace.id(), finding.event());
		this.trace.record(finding.event(), finding.schema());
	}

	void recordAll(List<FallbackEvent> events, @Nullable CompiledSchema schema) {
		events.forEach((event) -> record(new Finding(event, schema)));
	}

	List<FallbackEvent> events() {
		return List.copyOf(this.events);
	}

	boolean has(Predicate<FallbackEvent> test) {
		return this.events.stream().anyMatch(test);
	}

	/**
	 * An event and the schema that it concerns.
	 *
	 * @param schema the answer's or a tool's; null in free text
	 */
	record Finding(FallbackEvent event, @Nullable CompiledSchema schema) {
	}

}

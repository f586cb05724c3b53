package dev.formwork.admin;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.generation.RequestTrace;

/** A request under way, with what is remembered about it beyond its trace. */
final class LiveRequest {

	/** Closing a document early can fill thousands of values, each with an event. */
	private static final int EVENTS = 100;

	/**
	 * These get half of the room, so that there is some left for those that say how the
	 * request ended.
	 */
	private static final Set<FallbackEvent.Type> FLOODING = EnumSet.of(FallbackEvent.Type.VALUE_FILLED,
			FallbackEvent.Type.KEYWORD_RELAXED, FallbackEvent.Type.VALUE_OVERRULED, FallbackEvent.Type.VALUE_WITHHELD,
			FallbackEvent.Type.SCHEMA_REPAIRED, FallbackEvent.Type.WHITESPACE_CAPPED, FallbackEvent.Type.DIGITS_CAPPED);

	private final RequestTrace trace;

	private final List<LoggedEvent> events = new ArrayList<>();

	private final Set<String> eventTypes = new TreeSet<>();

	private final Map<Diagnosis.Kind, Diagnosis> diagnoses = new EnumMap<>(Diagnosis.Kind.class);

	private int droppedEvents;

	LiveRequest(RequestTrace trace) {
		this.trace = trace;
	}

	RequestTrace trace() {
		return this.trace;
	}

	/** Returns false if there is no room for the event, which is then only counted. */
	synchronized boolean add(FallbackEvent.Type type, LoggedEvent event) {
		this.eventTypes.add(type.code());
		boolean fits = this.events.size() < EVENTS * (FLOODING.contains(type) ? 1 : 2);
		this.droppedEvents += fits ? 0 : 1;
		return fits && this.events.add(event);
	}

	synchronized List<LoggedEvent> events() {
		return List.copyOf(this.events);
	}

	synchronized Set<String> eventTypes() {
		return new TreeSet<>(this.eventTypes);
	}

	synchronized int droppedEvents() {
		return this.droppedEvents;
	}

	synchronized void remember(Diagnosis diagnosis) {
		this.diagnoses.put(diagnosis.kind(), diagnosis);
	}

	/** The latest diagnosis of each kind that it has had. */
	synchronized List<Diagnosis> diagnoses() {
		return List.copyOf(this.diagnoses.values());
	}

}

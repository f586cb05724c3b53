package dev.formwork.constraint.confidence;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.FieldReport;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Gives each scalar of one finished document its confidence, withholds those that have
 * too little, and describes the ones that remain.
 */
@Internal
public final class DocumentReview {

	private static final int MOST_ALTERNATIVES = 10;

	private final CompiledSchema schema;

	private final int call;

	private final Sources sources;

	private final String written;

	private final List<Scalar> scalars;

	/** A scalar that the server wrote has none. */
	private final Map<Scalar, Estimate> estimates = new HashMap<>();

	private Map<Scalar, Withholding.Change> withheld = Map.of();

	private String text;

	private final List<FallbackEvent> events;

	/**
	 * @param call the index of the call whose arguments these are, or -1 for an answer
	 * @param events the reply's fallback events that concern this document
	 */
	public DocumentReview(String json, CompiledSchema schema, int call, Transcript transcript, Sources sources,
			List<FallbackEvent> events) {
		this.schema = schema;
		this.call = call;
		this.sources = sources;
		this.written = json;
		this.text = json;
		this.events = new ArrayList<>(events);
		this.scalars = Scalar.allIn(json);
		Set<String> filled = events.stream()
			.filter((event) -> event.type() == FallbackEvent.Type.VALUE_FILLED)
			.map(FallbackEvent::pointer)
			.collect(Collectors.toSet());
		Map<String, Double> overruled = events.stream()
			.filter((event) -> event.type() == FallbackEvent.Type.VALUE_OVERRULED)
			.collect(Collectors.toMap(FallbackEvent::pointer, (event) -> Objects.requireNonNull(event.probability()),
					Math::max));
		Map<Scalar, Double> unlisted = new HashMap<>();
		for (Scalar scalar : this.scalars) {
			Estimate estimate = transcript.estimate(new Transcript.Address(call, scalar.pointer()), scalar.string());
			if (estimate != null && !filled.contains(scalar.pointer())) {
				this.estimates.put(scalar, estimate);
				if (estimate.listed().isEmpty() && scalar.words(json).isPresent()) {
					unlisted.put(scalar, estimate.confidence());
				}
			}
		}
		Grounding.confidences(unlisted, json, sources)
			.forEach((scalar, confidence) -> this.estimates.put(scalar, new Estimate(confidence, Map.of())));
		this.estimates
			.replaceAll((scalar, estimate) -> estimate.atMost(1 - overruled.getOrDefault(scalar.pointer(), 0.0)));
	}

	/**
	 * Makes the values below a confidence null, or leaves them out, where the schema
	 * allows that. The document has to be valid.
	 * @param prefill the start of the document that the client wrote, which has to stay
	 * @param subject begins each event's detail
	 * @return an event for each value, with its pointer as the model wrote it
	 */
	public List<FallbackEvent> withholdBelow(double least, String prefill, String subject) {
		Withholding withholding = new Withholding(this.written, prefill, this.schema);
		this.withheld = withholding.withhold(this.scalars.stream()
			.filter((scalar) -> this.estimates.containsKey(scalar) && confidence(scalar) < least
					&& !scalar.json(this.written).equals("null"))
			.sorted(Comparator.comparingDouble(this::confidence))
			.toList());
		this.text = withholding.text();
		List<FallbackEvent> removals = this.withheld.entrySet()
			.stream()
			.map((entry) -> new FallbackEvent(FallbackEvent.Type.VALUE_WITHHELD, entry.getKey().pointer(),
					subject + "The value's confidence is below min_confidence, so it "
							+ ((entry.getValue() == Withholding.Change.NULL) ? "is null" : "is left out"),
					null, null, confidence(entry.getKey())))
			.toList();
		this.events.addAll(removals);
		return removals;
	}

	/** The values of this document that were overruled, filled or withheld. */
	public List<FallbackEvent> events() {
		return List.copyOf(this.events);
	}

	/** The index of the call whose arguments it is; null for an answer. */
	public @Nullable Integer call() {
		return (this.call >= 0) ? this.call : null;
	}

	/** The document, without what was withheld. */
	public String text() {
		return this.text;
	}

	/** One entry for each scalar of the {@link #text()}. */
	public List<Field> fields() {
		Integer call = call();
		// Leaving an item out changes the pointers of those after it.
		Iterator<Scalar> present = Scalar.allIn(this.text).iterator();
		List<Field> fields = new ArrayList<>();
		for (Scalar scalar : this.scalars) {
			Withholding.Change change = this.withheld.get(scalar);
			if (change == Withholding.Change.LEFT_OUT) {
				continue;
			}
			Scalar now = present.next();
			String pointer = now.pointer();
			Estimate estimate = (change == null) ? this.estimates.get(scalar) : null;
			fields.add(new Field(now.json(this.text), scalar.pointer(),
					(estimate == null) ? new FieldReport(call, pointer, null, null, null)
							: new FieldReport(call, pointer, confidence(scalar),
									scalar.words(this.written).flatMap(this.sources::find).orElse(null),
									alternatives(estimate))));
		}
		return fields;
	}

	private double confidence(Scalar scalar) {
		return round(Objects.requireNonNull(this.estimates.get(scalar)).confidence());
	}

	private static @Nullable List<FieldReport.Alternative> alternatives(Estimate estimate) {
		return estimate.listed().isEmpty() ? null : estimate.listed()
			.entrySet()
			.stream()
			.sorted(Map.Entry.<String, Double>comparingByValue().reversed())
			.limit(MOST_ALTERNATIVES)
			.map((entry) -> new FieldReport.Alternative(Scalar.JSON.readTree(entry.getKey()), round(entry.getValue())))
			.toList();
	}

	private static double round(double probability) {
		return Math.round(probability * 1000) / 1000.0;
	}

	/**
	 * A scalar as JSON, and what is known about it.
	 *
	 * @param writtenAt its pointer before any item was left out, as events have it
	 */
	public record Field(String json, String writtenAt, FieldReport report) {
	}

}

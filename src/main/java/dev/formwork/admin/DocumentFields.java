package dev.formwork.admin;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.FieldReport;
import dev.formwork.constraint.confidence.DocumentReview;
import dev.formwork.generation.Message;
import org.jspecify.annotations.Nullable;

/**
 * A finished reply's values, each with what is known about it, and the passages of the
 * prompt that they stand in.
 *
 * @param omitted the values after the last row
 */
record DocumentFields(List<Row> rows, int omitted, List<Passage> passages) {

	private static final int SHOWN_ROWS = 200;

	private static final int SHOWN_ALTERNATIVES = 3;

	/** The characters that are kept on either side of a source. */
	private static final int CONTEXT = 120;

	/** Null if there are no values. */
	static @Nullable DocumentFields of(List<DocumentReview> documents, List<Message> messages, boolean showText) {
		List<Row> rows = new ArrayList<>();
		Map<Message, List<FieldReport>> sourced = new LinkedHashMap<>();
		for (DocumentReview document : documents) {
			Map<String, List<Remark>> remarks = document.events()
				.stream()
				.collect(Collectors.groupingBy(FallbackEvent::pointer, LinkedHashMap::new,
						Collectors.mapping((event) -> Remark.of(event, showText), Collectors.toList())));
			for (DocumentReview.Field field : document.fields()) {
				FieldReport report = field.report();
				Message origin = (showText && rows.size() < SHOWN_ROWS) ? origin(field, messages) : null;
				if (origin != null) {
					sourced.computeIfAbsent(origin, (_) -> new ArrayList<>()).add(report);
				}
				rows.add(new Row(document.call(), Wording.clip(report.pointer()),
						showText ? Wording.clip(field.json()) : null, report.confidence(),
						(origin != null) ? anchor(report) : null, showText ? otherValues(field) : List.of(),
						Objects.requireNonNullElse(remarks.remove(field.writtenAt()), List.of())));
			}
			// These are about an array, or a value that was left out.
			remarks.forEach((pointer, rest) -> rows
				.add(new Row(document.call(), Wording.clip(pointer), null, null, null, List.of(), rest)));
		}
		return rows.isEmpty() ? null
				: new DocumentFields(List.copyOf(rows.subList(0, Math.min(rows.size(), SHOWN_ROWS))),
						Math.max(0, rows.size() - SHOWN_ROWS),
						sourced.entrySet().stream().map((entry) -> passage(entry.getKey(), entry.getValue())).toList());
	}

	/** One of the client's messages may have become several, which share its index. */
	private static @Nullable Message origin(DocumentReview.Field field, List<Message> messages) {
		FieldReport.Source source = field.report().source();
		return (source == null) ? null : IntStream.range(0, messages.size())
			.filter((i) -> Objects.requireNonNullElse(messages.get(i).index(), i) == source.message())
			.mapToObj(messages::get)
			.filter((message) -> message.content().codePointCount(0, message.content().length()) >= source.end())
			.min(Comparator
				.comparing((message) -> !field.json().contains(slice(message.content(), source.start(), source.end()))))
			.orElse(null);
	}

	private static String anchor(FieldReport report) {
		FieldReport.Source source = Objects.requireNonNull(report.source());
		return "source-" + source.message() + "-" + source.start();
	}

	private static List<Alternative> otherValues(DocumentReview.Field field) {
		return Objects.requireNonNullElse(field.report().alternatives(), List.<FieldReport.Alternative>of())
			.stream()
			.filter((other) -> other.probability() > 0 && !other.value().toString().equals(field.json()))
			.limit(SHOWN_ALTERNATIVES)
			.map((other) -> new Alternative(Wording.clip(other.value().toString()), other.probability()))
			.toList();
	}

	/** Sources may overlap, so the text is cut wherever one begins or ends. */
	private static Passage passage(Message message, List<FieldReport> fields) {
		String text = message.content();
		Map<FieldReport.Source, String> anchors = new HashMap<>();
		fields.forEach((field) -> anchors.put(Objects.requireNonNull(field.source()), anchor(field)));
		int length = text.codePointCount(0, text.length());
		int[] cuts = IntStream
			.concat(IntStream.of(0, length),
					anchors.keySet().stream().flatMapToInt((source) -> IntStream.of(source.start(), source.end())))
			.distinct()
			.sorted()
			.toArray();
		List<Segment> segments = new ArrayList<>();
		for (int i = 1; i < cuts.length; i++) {
			int from = cuts[i - 1];
			int to = cuts[i];
			boolean lit = anchors.keySet().stream().anyMatch((source) -> source.start() <= from && to <= source.end());
			int head = (from > 0 || lit) ? CONTEXT : 0;
			int tail = (to < length || lit) ? CONTEXT : 0;
			segments.add(new Segment(
					(to - from <= 2 * CONTEXT) ? slice(text, from, to)
							: slice(text, from, from + head) + " … " + slice(text, to - tail, to),
					lit,
					anchors.entrySet()
						.stream()
						.filter((entry) -> entry.getKey().start() == from)
						.map(Map.Entry::getValue)
						.findFirst()
						.orElse(null)));
		}
		return new Passage(Wording.code(message.role()), segments);
	}

	private static String slice(String text, int fromCodePoint, int toCodePoint) {
		int start = text.offsetByCodePoints(0, fromCodePoint);
		return text.substring(start, text.offsetByCodePoints(start, toCodePoint - fromCodePoint));
	}

	/** All the text that it keeps. */
	Stream<String> texts() {
		return Stream.concat(
				this.passages.stream().flatMap((passage) -> passage.segments().stream()).map(Segment::text),
				this.rows.stream()
					.flatMap((row) -> Stream.concat(
							Stream.of(row.pointer(), Objects.toString(row.value()), row.remarks().toString()),
							row.alternatives().stream().map(Alternative::value))));
	}

	/**
	 * @param value as JSON; null if it is hidden, or the row is not a scalar's
	 * @param confidence null unless the model wrote the value
	 * @param source the anchor of the segment at which the value begins in the prompt
	 */
	record Row(@Nullable Integer call, String pointer, @Nullable String value, @Nullable Double confidence,
			@Nullable String source, List<Alternative> alternatives, List<Remark> remarks) {
	}

	record Alternative(String value, double probability) {
	}

	/** An event about one value. */
	record Remark(String type, @Nullable String keyword, @Nullable String wanted, @Nullable Double probability) {

		static Remark of(FallbackEvent event, boolean showText) {
			return new Remark(event.type().code(), event.keyword(),
					(showText && event.wanted() != null) ? Wording.clip(event.wanted()) : null, event.probability());
		}

	}

	record Passage(String role, List<Segment> segments) {
	}

	record Segment(String text, boolean lit, @Nullable String anchor) {
	}

}

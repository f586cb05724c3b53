package dev.formwork.admin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** The latest finished requests, bounded by their number and by their memory. */
final class History {

	/** A high estimate of the overhead of a small object that holds a string. */
	private static final int OBJECT_BYTES = 96;

	private static final int REQUEST_BYTES = 8 * 1024;

	private final int maxRequests;

	private final long maxBytes;

	/** The oldest comes first. */
	private final SequencedMap<String, Kept> requests = new LinkedHashMap<>();

	private long bytes;

	History(int maxRequests, long maxBytes) {
		this.maxRequests = maxRequests;
		this.maxBytes = maxBytes;
	}

	void add(RequestDetail request) {
		Kept kept = new Kept(request, weigh(request));
		if (kept.bytes() > this.maxBytes) {
			// Adding it would evict every other request, and it would still not fit.
			return;
		}
		synchronized (this) {
			this.requests.put(request.summary().id(), kept);
			this.bytes += kept.bytes();
			while (this.requests.size() > this.maxRequests || this.bytes > this.maxBytes) {
				this.bytes -= this.requests.pollFirstEntry().getValue().bytes();
			}
		}
	}

	synchronized Optional<RequestDetail> find(String id) {
		return Optional.ofNullable(this.requests.get(id)).map(Kept::request);
	}

	/** The latest first. */
	synchronized List<RequestSummary> summaries() {
		return this.requests.sequencedValues().reversed().stream().map((kept) -> kept.request().summary()).toList();
	}

	private static long weigh(RequestDetail request) {
		long bytes = REQUEST_BYTES + weigh(request.summary().schemaIds().stream()) + weigh(Stream.ofNullable(request
			.body())) + weigh(request.messages().stream().map(RequestDetail.ShownMessage::content)) + weigh(request
				.events()
				.stream()
				.flatMap((event) -> Stream.of(event.pointer(), event.detail(), Objects.toString(event.wanted(), ""))));
		for (ChoiceDetail choice : request.choices()) {
			bytes += weigh(Optional.ofNullable(choice.fields()).stream().flatMap(DocumentFields::texts));
			bytes += weigh(choice.output().stream().map(ChoiceDetail.Run::text))
					+ (choice.removed().size() + 20L) * OBJECT_BYTES;
			ChoiceDetail.DocumentPosition position = choice.position();
			if (position != null) {
				bytes += weigh(position.rules().stream().map(ChoiceDetail.RuleText::text))
						+ weigh(position.subschemas().stream().map(ChoiceDetail.SubschemaText::text))
						+ weigh(position.containers().stream().map(ChoiceDetail.ContainerDetail::pointer))
						+ weigh(position.containers().stream().flatMap((open) -> open.missingKeys().stream()));
			}
		}
		return bytes;
	}

	private static long weigh(Stream<String> texts) {
		return texts.mapToLong((text) -> OBJECT_BYTES + 2L * text.length()).sum();
	}

	private record Kept(RequestDetail request, long bytes) {
	}

}

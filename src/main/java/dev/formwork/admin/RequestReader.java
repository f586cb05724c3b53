package dev.formwork.admin;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.Place;
import dev.formwork.generation.Message;
import dev.formwork.generation.RequestTrace;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.generation.SequenceTrace.Progress;
import dev.formwork.generation.SequenceTrace.Stage;
import dev.formwork.generation.Usage;
import dev.formwork.grammar.Matcher;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

import org.springframework.stereotype.Component;

/**
 * Turns a request's trace into what operators see. All text leaves a trace through here,
 * so this is where it is hidden, and cut to a bounded length.
 */
@Component
class RequestReader {

	private static final String HIDDEN = "Hidden by formwork.admin.show-text";

	private static final int SHOWN_MESSAGES = 20;

	private static final int LONGEST_MESSAGE = 4000;

	private static final int LARGEST_BODY = 256 * 1024;

	private final AdminProperties properties;

	RequestReader(AdminProperties properties) {
		this.properties = properties;
	}

	RequestSummary summary(LiveRequest live) {
		RequestTrace request = live.trace();
		RequestTrace.Prepared prepared = request.prepared();
		RequestTrace.Ending ending = request.ending();
		List<SequenceTrace> choices = request.choices();
		SequenceTrace focus = null;
		Diagnosis diagnosis = null;
		for (SequenceTrace choice : choices) {
			if (diagnosis == null) {
				diagnosis = diagnoses(request, choice).stream().findFirst().orElse(null);
				boolean better = focus == null || (focus.stage() == Stage.OVER && choice.stage() != Stage.OVER);
				focus = (diagnosis != null || better) ? choice : focus;
			}
		}
		if (focus == null && ending == null) {
			diagnosis = DelayDiagnoser.of(request, this.properties).orElse(null);
		}
		Optional.ofNullable(diagnosis).ifPresent(live::remember);
		Usage usage = request.usage();
		Optional<Progress> progress = Optional.ofNullable(focus).map(SequenceTrace::progress);
		Optional<Place> place = progress.map(Progress::place);
		return new RequestSummary(request.id(), phase(request, focus),
				(ending != null) ? Wording.code(ending.outcome()) : null,
				(prepared != null) ? prepared.model().loaded().id() : null, request.arrival(),
				(((ending != null) ? ending.time() : System.nanoTime()) - request.started()) / 1e9,
				usage.promptTokens(), usage.completionTokens(), choices.stream().mapToInt(SequenceTrace::budget).sum(),
				speed(choices), (focus != null) ? focus.choice() : 0,
				place.flatMap(Place::matcher).map(Matcher::pointer).map(Wording::clip).orElse(null),
				place.map(Place::expected).map(Wording::clip).orElse(null),
				SchemaName.of(progress.map(Progress::schema).map(CompiledSchema::cached).orElse(null)), diagnosis,
				usage.cachedTokens(), label(request.submission().key()), live.eventTypes(),
				(prepared == null) ? Set.of()
						: prepared.plan().schemas().map((schema) -> schema.cached().id()).collect(Collectors.toSet()));
	}

	private static @Nullable String label(String key) {
		return key.isEmpty() ? null : key;
	}

	/** A request that was refused before it had a trace. */
	RequestDetail refusal(String id, String path, String key, Instant arrival, int status, @Nullable String error) {
		return new RequestDetail(
				new RequestSummary(id, "finished", Wording.code(Outcome.REFUSED), null, arrival,
						Duration.between(arrival, Instant.now()).toNanos() / 1e9, 0, 0, 0, null, 0, null, null, null,
						null, 0, label(key), Set.of(), Set.of()),
				"Status " + status + ((error != null) ? ": " + mayQuoteText(error) : ""), List.of(), List.of(), 0,
				List.of(), List.of(), path, null, null);
	}

	RequestDetail detail(LiveRequest live) {
		// This comes first, since a page stops polling once it says that the request has
		// ended.
		RequestSummary summary = summary(live);
		RequestTrace request = live.trace();
		RequestTrace.Prepared prepared = request.prepared();
		RequestTrace.Ending ending = request.ending();
		List<ChoiceDetail> choices = (prepared == null) ? List.of()
				: request.choices()
					.stream()
					.map((choice) -> new ChoiceReader(vocabulary(prepared), this.properties.showText()).read(choice,
							request.request().messages(), diagnoses(request, choice)))
					.toList();
		byte[] body = request.submission().body();
		boolean keepsBody = this.properties.showText() && body.length <= LARGEST_BODY;

		List<Diagnosis> current = Stream
			.concat(Stream.ofNullable(summary.diagnosis()),
					choices.stream().flatMap((choice) -> choice.diagnoses().stream()))
			.toList();
		current.forEach(live::remember);
		return new RequestDetail(summary,
				(ending != null && ending.error() != null) ? mayQuoteText(ending.error()) : null, choices,
				live.events(), live.droppedEvents(),
				live.diagnoses()
					.stream()
					.filter((earlier) -> current.stream().noneMatch((now) -> now.kind() == earlier.kind()))
					.toList(),
				messages(request.request().messages()), request.submission().path(),
				keepsBody ? new String(body, StandardCharsets.UTF_8) : null,
				(prepared != null && !request.request().sampling().on(prepared.model().loaded().sampling()).isGreedy())
						? request.request().sampling().seed() : null);
	}

	LoggedEvent event(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema) {
		boolean mayQuote = event.type() == FallbackEvent.Type.VALIDATION_FAILED
				|| event.type() == FallbackEvent.Type.ENGINE_FAULT;
		return new LoggedEvent(Instant.now(), request.id(), event.type().code(), Wording.clip(event.pointer()),
				mayQuote ? mayQuoteText(event.detail()) : Wording.clip(event.detail()), SchemaName.of(schema),
				event.keyword(),
				(event.wanted() != null && this.properties.showText()) ? Wording.clip(event.wanted()) : null,
				event.probability());
	}

	private String mayQuoteText(String message) {
		return this.properties.showText() ? Wording.clip(message) : HIDDEN;
	}

	private List<RequestDetail.ShownMessage> messages(List<Message> messages) {
		return messages.stream()
			.skip(this.properties.showText() ? Math.max(0, messages.size() - SHOWN_MESSAGES) : messages.size())
			.map((turn) -> new RequestDetail.ShownMessage(Wording.code(turn.role()),
					Wording.clip(turn.content(), LONGEST_MESSAGE)))
			.toList();
	}

	private List<Diagnosis> diagnoses(RequestTrace request, SequenceTrace choice) {
		RequestTrace.Prepared prepared = request.prepared();
		RequestTrace.Ending ending = request.ending();
		List<Diagnosis> diagnoses = new ArrayList<>();
		if (prepared == null || (ending != null && ending.outcome() == Outcome.COMPLETED)) {
			return diagnoses;
		}
		if (ending == null) {
			DelayDiagnoser.of(request, this.properties)
				.or(() -> DelayDiagnoser.of(choice, prepared.model().status(), this.properties))
				.ifPresent(diagnoses::add);
		}
		if (ending != null || choice.stage() != Stage.OVER) {
			diagnoses.addAll(RunawayDiagnoser.of(choice.progress(), vocabulary(prepared), this.properties.showText()));
		}
		return diagnoses;
	}

	private static Vocabulary vocabulary(RequestTrace.Prepared prepared) {
		return prepared.model().loaded().tokenizer().vocabulary();
	}

	private static String phase(RequestTrace request, @Nullable SequenceTrace focus) {
		if (request.ending() != null) {
			return "finished";
		}
		if (request.isCancelled() || request.isFinishing()) {
			return request.isCancelled() ? "cancelling" : "finishing";
		}
		if (focus == null) {
			return "preparing";
		}
		Place place = focus.progress().place();
		return switch (focus.stage()) {
			case WAITING -> "waiting";
			case PREFILL -> "prefill";
			case DECODING -> (place != null && place.isReasoning()) ? "reasoning" : "decoding";
			case OVER -> "sending";
		};
	}

	/**
	 * A running choice is timed until now, so that its speed falls when it stalls. An
	 * ending that the server writes at once does not count.
	 */
	private static @Nullable Double speed(List<SequenceTrace> choices) {
		double speed = 0;
		for (SequenceTrace choice : choices) {
			Progress progress = choice.progress();
			long end = (choice.stage() == Stage.OVER) ? progress.lastToken() : System.nanoTime();
			long timed = progress.tail(progress.length())
				.stream()
				.dropWhile((token) -> token.origin() != Origin.SAMPLED)
				.skip(1)
				.filter((token) -> token.origin() != Origin.CLOSING)
				.count();
			if (timed > 0 && progress.lastToken() != progress.firstToken()) {
				speed += timed * 1e9 / (end - progress.firstToken());
			}
		}
		return (speed > 0) ? speed : null;
	}

}

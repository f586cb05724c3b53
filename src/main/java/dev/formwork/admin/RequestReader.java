package dev.formwork.admin;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.Place;
import dev.formwork.generation.Message;
import dev.formwork.generation.RequestTrace;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.generation.SequenceTrace.Progress;
import dev.formwork.generation.SequenceTrace.Stage;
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

	RequestSummary summary(RequestTrace request) {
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
		Optional<Progress> progress = Optional.ofNullable(focus).map(SequenceTrace::progress);
		Optional<Place> place = progress.map(Progress::place);
		return new RequestSummary(request.id(), phase(request, focus),
				(ending != null) ? Wording.code(ending.outcome()) : null,
				(prepared != null) ? prepared.model().loaded().id() : null, request.arrival(),
				(((ending != null) ? ending.time() : System.nanoTime()) - request.started()) / 1e9,
				(prepared != null) ? prepared.promptTokens() : 0,
				choices.stream().mapToInt((choice) -> choice.progress().length()).sum(),
				choices.stream().mapToInt(SequenceTrace::budget).sum(), speed(choices),
				(focus != null) ? focus.choice() : 0,
				place.flatMap(Place::matcher).map(Matcher::pointer).map(Wording::clip).orElse(null),
				place.map(Place::expected).map(Wording::clip).orElse(null),
				SchemaName.of(progress.map(Progress::schema).map(CompiledSchema::cached).orElse(null)), diagnosis);
	}

	RequestDetail detail(RequestTrace request, List<LoggedEvent> events) {
		RequestTrace.Prepared prepared = request.prepared();
		RequestTrace.Ending ending = request.ending();
		List<ChoiceDetail> choices = (prepared == null) ? List.of()
				: request.choices()
					.stream()
					.map((choice) -> new ChoiceReader(vocabulary(prepared), this.properties.showText()).read(choice,
							diagnoses(request, choice)))
					.toList();
		byte[] body = request.submission().body();
		boolean keepsBody = this.properties.showText() && body.length <= LARGEST_BODY;
		return new RequestDetail(summary(request),
				(ending != null && ending.error() != null) ? mayQuoteText(ending.error()) : null, choices, events,
				messages(request.request().messages()), request.submission().path(),
				keepsBody ? new String(body, StandardCharsets.UTF_8) : null);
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

	/** A running choice is timed until now, so that its speed falls when it stalls. */
	private static @Nullable Double speed(List<SequenceTrace> choices) {
		double speed = 0;
		for (SequenceTrace choice : choices) {
			Progress progress = choice.progress();
			long end = (choice.stage() == Stage.OVER) ? progress.lastToken() : System.nanoTime();
			if (progress.length() > 1 && progress.lastToken() != progress.firstToken()) {
				speed += (progress.length() - 1) * 1e9 / (end - progress.firstToken());
			}
		}
		return (speed > 0) ? speed : null;
	}

}

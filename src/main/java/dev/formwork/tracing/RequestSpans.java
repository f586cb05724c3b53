package dev.formwork.tracing;

import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.generation.RequestObserver;
import dev.formwork.generation.RequestTrace;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.generation.Usage;
import dev.formwork.schema.KeywordNames;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/**
 * Makes a span of each request, named as OpenTelemetry's conventions for generative AI
 * do. It holds no text of a request or a reply, and no JSON pointer, whose keys the model
 * may have written.
 */
@Component
class RequestSpans implements RequestObserver {

	private final Map<String, Span> open = new ConcurrentHashMap<>();

	private final Tracer tracer;

	RequestSpans(ObjectProvider<OpenTelemetry> telemetry, ObjectProvider<SpanExporter> exporters) {
		boolean exported = exporters.stream().findAny().isPresent();
		this.tracer = (exported ? telemetry.getIfAvailable(OpenTelemetry::noop) : OpenTelemetry.noop())
			.getTracer("dev.formwork");
	}

	/**
	 * The parent is the span of the HTTP request, which is under the caller's
	 * {@code traceparent}.
	 */
	@Override
	public void onStart(RequestTrace request) {
		Span span = this.tracer.spanBuilder(operation(request)).setStartTimestamp(request.arrival()).startSpan();
		if (span.isRecording()) {
			this.open.put(request.id(), span);
		}
	}

	private static String operation(RequestTrace request) {
		return request.request().output().opening().raw() ? "text_completion" : "chat";
	}

	@Override
	public void onFallback(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema) {
		Span span = this.open.get(request.id());
		if (span == null) {
			return;
		}
		AttributesBuilder attributes = Attributes.builder();
		Optional.ofNullable(schema).ifPresent((cached) -> attributes.put("formwork.schema.id", cached.id()));
		Optional.ofNullable(event.keyword())
			.filter(KeywordNames.ALL::contains)
			.ifPresent((keyword) -> attributes.put("formwork.keyword", keyword));
		Optional.ofNullable(event.probability())
			.ifPresent((probability) -> attributes.put("formwork.probability", probability));
		span.addEvent("formwork." + event.type().code(), attributes.build());
	}

	@Override
	public void onEnd(RequestTrace request) {
		Span span = this.open.remove(request.id());
		RequestTrace.Ending ending = request.ending();
		if (span == null || ending == null) {
			return;
		}
		String outcome = lowerCase(ending.outcome());
		span.setAttribute("gen_ai.operation.name", operation(request))
			.setAttribute("gen_ai.provider.name", "formwork")
			.setAttribute("formwork.request.id", request.id())
			.setAttribute("formwork.outcome", outcome);
		if (!request.submission().key().isEmpty()) {
			span.setAttribute("formwork.key", request.submission().key());
		}
		if (!EnumSet.of(Outcome.COMPLETED, Outcome.CLOSED_EARLY, Outcome.TRUNCATED).contains(ending.outcome())) {
			span.setStatus(StatusCode.ERROR).setAttribute("error.type", outcome);
		}
		RequestTrace.Prepared prepared = request.prepared();
		if (prepared != null) {
			describe(request, prepared, span);
			addPhases(request, ending.time(), span);
		}
		span.end(instant(request, ending.time()));
	}

	private static void describe(RequestTrace request, RequestTrace.Prepared prepared, Span span) {
		String model = prepared.model().loaded().id();
		Sampling sampling = request.request().sampling().on(prepared.model().loaded().sampling());
		Usage usage = request.usage();
		span.updateName(operation(request) + " " + model)
			.setAttribute("gen_ai.request.model", model)
			.setAttribute("gen_ai.response.model", model)
			.setAttribute("gen_ai.request.temperature", sampling.temperature())
			.setAttribute("gen_ai.request.top_p", sampling.topP())
			.setAttribute("gen_ai.request.seed", sampling.seed())
			.setAttribute("gen_ai.request.choice.count", request.request().choices())
			.setAttribute("gen_ai.output.type",
					(prepared.plan().answer() != null && !prepared.plan().isPlainText()) ? "json" : "text")
			.setAttribute("gen_ai.usage.input_tokens", usage.promptTokens())
			.setAttribute("gen_ai.usage.output_tokens", usage.completionTokens())
			.setAttribute("gen_ai.usage.cache_read.input_tokens", usage.cachedTokens())
			.setAttribute(AttributeKey.stringArrayKey("gen_ai.response.finish_reasons"),
					request.choices()
						.stream()
						.flatMap((choice) -> Stream.ofNullable(choice.result()))
						.map((result) -> lowerCase(result.finishReason()))
						.toList());
		Optional.ofNullable(request.request().maxTokens())
			.ifPresent((tokens) -> span.setAttribute("gen_ai.request.max_tokens", tokens));
		Optional.ofNullable(prepared.plan().answer())
			.ifPresent((schema) -> span.setAttribute("formwork.schema.id", schema.cached().id()));
	}

	/** Each choice has the phases that its last attempt reached. */
	private void addPhases(RequestTrace request, long end, Span parent) {
		List<SequenceTrace> choices = request.choices();
		Context context = Context.root().with(parent);
		phase("prepare", request, request.started(), context)
			.end(instant(request, choices.stream().mapToLong(SequenceTrace::submitted).min().orElse(end)));
		for (SequenceTrace choice : choices) {
			SequenceTrace.Progress progress = choice.progress();
			Long admitted = choice.admitted();
			boolean decoded = progress.tail(progress.length())
				.stream()
				.anyMatch((token) -> token.origin() == Origin.SAMPLED);
			phase("queue", request, choice.submitted(), context).setAttribute("formwork.choice", choice.choice())
				.end(instant(request, (admitted != null) ? admitted : end));
			if (admitted != null) {
				phase("prefill", request, admitted, context).setAttribute("formwork.choice", choice.choice())
					.end(instant(request, decoded ? progress.firstToken() : end));
			}
			if (decoded) {
				phase("decode", request, progress.firstToken(), context)
					.setAttribute("formwork.choice", choice.choice())
					.end(instant(request, progress.lastToken()));
			}
		}
	}

	private Span phase(String name, RequestTrace request, long start, Context parent) {
		return this.tracer.spanBuilder(name).setParent(parent).setStartTimestamp(instant(request, start)).startSpan();
	}

	private static Instant instant(RequestTrace request, long nanoTime) {
		return request.arrival().plusNanos(nanoTime - request.started());
	}

	private static String lowerCase(Enum<?> constant) {
		return constant.name().toLowerCase(Locale.ROOT);
	}

}

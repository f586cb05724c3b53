package dev.formwork.generation;

import java.util.Objects;

import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.FallbackLog;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.generation.GenerationException.Kind;

import org.springframework.stereotype.Service;

/**
 * Starts requests. All that can be refused is refused here, on the request's own thread,
 * so that bad input never reaches the model's.
 */
@Service
public class GenerationService {

	private final GrammarsInUse grammars = new GrammarsInUse(Runtime.getRuntime().maxMemory());

	private final ServedModels models;

	private final ConstrainedDecodingService decoding;

	private final FallbackLog fallbacks;

	private final LimitProperties limits;

	private final RequestObserver observer;

	private final RequestObserver.Timings timings;

	private final Shutdown shutdown;

	GenerationService(ServedModels models, ConstrainedDecodingService decoding, FallbackLog fallbacks,
			LimitProperties limits, RequestObserver observer, RequestObserver.Timings timings, Shutdown shutdown) {
		this.models = models;
		this.decoding = decoding;
		this.fallbacks = fallbacks;
		this.limits = limits;
		this.observer = observer;
		this.timings = timings;
		this.shutdown = shutdown;
	}

	/**
	 * Checks a request and queues its sequences.
	 * @param ticket closed as soon as the model takes the request up
	 * @throws GenerationException if the request is refused
	 * @throws dev.formwork.constraint.SchemaRefusedException if one of its schemas is
	 */
	public Generation start(Submission submission, GenerationRequest request, WaitingRoom.Ticket ticket) {
		RequestTrace trace = new RequestTrace(submission, request, this.observer, this.timings);
		this.observer.onStart(trace);
		GrammarsInUse.Lease grammars = this.grammars.lease();
		Generation generation = null;
		try {
			generation = start(trace, request, ticket, grammars);
			return generation;
		}
		catch (RuntimeException ex) {
			trace.endWith(ex);
			throw ex;
		}
		finally {
			ticket.endTurn();
			if (generation == null) {
				grammars.close();
				// After an Error too, or the request would be listed as live for ever.
				trace.end(RequestTrace.Outcome.FAILED, null);
			}
		}
	}

	private Generation start(RequestTrace trace, GenerationRequest request, WaitingRoom.Ticket ticket,
			GrammarsInUse.Lease grammars) {
		// Loading and compiling happen on other threads, so this one only waits.
		ticket.endTurn();
		ServedModel model = this.models.get(request.model());
		Deadline deadline = new Deadline(this.limits.requestTime(), this.shutdown);
		checkLogitBias(request.sampling(), model.loaded().network().logitsWidth());
		OutputPlan plan = this.decoding.plan(request.output(), model.dialect(), (grammar) -> {
			grammars.add(grammar);
			if (deadline.isServerClosing()) {
				throw Shutdown.refusal();
			}
		});
		ticket.takeTurn();
		int maxTokens = Objects.requireNonNullElse(request.maxTokens(), this.limits.outputTokens());
		PromptWriter prompts = new PromptWriter(model, plan, request.templateVariables(), maxTokens);
		int[] prompt = prompts.write(request.messages());
		trace.prepare(model, plan, prompt.length);
		return new Generation(new Job(trace.id(), request, model, plan, prompts, maxTokens, deadline, ticket,
				this.decoding, this.fallbacks, trace), prompt, grammars);
	}

	private static void checkLogitBias(Sampling sampling, int width) {
		for (int token : sampling.logitBias().keySet()) {
			if (token < 0 || token >= width) {
				throw new GenerationException(Kind.INVALID_LOGIT_BIAS,
						"logit_bias names the token %d, but this model's ids run from 0 to %d.".formatted(token,
								width - 1));
			}
		}
	}

}

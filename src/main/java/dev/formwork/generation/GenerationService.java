package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;

import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.FallbackLog;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.prompt.PromptWriter;
import dev.formwork.generation.scheduler.CancellationToken;
import dev.formwork.generation.scheduler.SchedulerProperties;
import dev.formwork.generation.scheduler.Sequence;
import dev.formwork.generation.scheduler.Tenant;
import dev.formwork.support.Internal;
import dev.formwork.support.Patience;

import org.springframework.stereotype.Service;

/**
 * Starts requests. It finds the model, compiles the schemas and writes the prompt, then
 * builds a {@link Generation} and starts it. Every check runs here, on the request's own
 * thread, so that bad input never reaches the model's thread.
 */
@Service
public class GenerationService {

	private final MemoryLedger ledger;

	private final ServedModels models;

	private final ConstrainedDecodingService decoding;

	private final FallbackLog fallbacks;

	private final LimitProperties limits;

	private final RequestObserver observer;

	private final RequestObserver.Timings timings;

	private final Shutdown shutdown;

	private final boolean keysSharePrefixes;

	private final boolean checksCalls;

	GenerationService(MemoryLedger ledger, ServedModels models, ConstrainedDecodingService decoding,
			FallbackLog fallbacks, LimitProperties limits, List<RequestObserver> observers,
			RequestObserver.Timings timings, Shutdown shutdown, SchedulerProperties scheduler,
			DialectProperties dialects) {
		this.ledger = ledger;
		this.models = models;
		this.decoding = decoding;
		this.fallbacks = fallbacks;
		this.limits = limits;
		this.observer = RequestObserver.all(observers);
		this.timings = timings;
		this.shutdown = shutdown;
		this.keysSharePrefixes = scheduler.sharePrefixesBetweenKeys();
		this.checksCalls = dialects.checkCalls();
	}

	/**
	 * Checks a request and queues its sequences.
	 * @param ticket closed as soon as the scheduler admits one of the sequences
	 * @throws GenerationException if the request is refused
	 * @throws dev.formwork.constraint.SchemaRefusedException if one of its schemas is
	 */
	public Generation start(Submission submission, GenerationRequest request, WaitingRoom.Ticket ticket) {
		return start(submission, request, ticket, (admitted) -> prepareChoices(request, admitted));
	}

	/** As for a request, with a sequence for each question. */
	@Internal
	public Generation start(Submission submission, Questionnaire questionnaire, WaitingRoom.Ticket ticket) {
		return start(submission, questionnaire.request(0), ticket,
				(admitted) -> prepareQuestions(questionnaire, admitted));
	}

	/**
	 * The length of the prompt that a request would have, even if that exceeds the
	 * context. The model is not run.
	 */
	@Internal
	public int countTokens(GenerationRequest request, WaitingRoom.Ticket ticket) {
		ticket.endTurn();
		try (ServedModels.Lease lease = this.models.lease(request.model());
				MemoryLedger.Reservation grammars = this.ledger.open()) {
			OutputPlan plan = this.decoding.plan(request.output(), lease.model().dialect(), grammars::addGrammar);
			ticket.takeTurn();
			PromptWriter prompts = promptWriter(lease.model(), plan, request, maxTokens(request));
			return prompts
				.count(request.promptOptions().truncates() ? prompts.truncate(request.messages()) : request.messages());
		}
	}

	private Generation start(Submission submission, GenerationRequest request, WaitingRoom.Ticket ticket,
			Function<Admitted, Generation.Work> prepare) {
		CancellationToken cancellation = this.shutdown.newCancellationToken();
		RequestTrace trace = new RequestTrace(submission, request, cancellation, this.observer, this.timings);
		this.observer.onStart(trace);
		MemoryLedger.Reservation grammars = this.ledger.open();
		MemoryLedger.Reservation reply = this.ledger.open();
		ServedModels.Lease lease = null;
		boolean started = false;
		try {
			// This thread only waits while others load and compile, so it gives up its
			// turn.
			ticket.endTurn();
			lease = this.models.lease(request.model());
			cancellation.expireAfter(this.limits.requestTime(), this.limits.windDownTime());
			Tenant tenant = Tenant.of(submission.key(), request.promptCacheKey(), this.keysSharePrefixes);
			Admitted admitted = new Admitted(lease.model(), trace,
					new Sequence.Owner(trace.id(), tenant, trace.started(), cancellation, ticket::close), ticket,
					grammars, reply, new Mailbox());
			Generation.Work work = Patience.limitedBy(() -> requireWanted(cancellation), () -> prepare.apply(admitted));
			Generation generation = new Generation(lease, work, admitted.mailbox(), cancellation, trace, grammars,
					reply);
			generation.start();
			started = true;
			return generation;
		}
		catch (RuntimeException ex) {
			trace.endWith(ex);
			throw ex;
		}
		finally {
			ticket.endTurn();
			if (!started) {
				grammars.close();
				reply.close();
				if (lease != null) {
					lease.close();
				}
				// An Error has to end the trace too, or the request would stay listed as
				// live.
				trace.end(RequestTrace.Outcome.FAILED, null);
			}
		}
	}

	/** There is no reply to wind down yet, so each of these reasons is an error. */
	private static void requireWanted(CancellationToken cancellation) {
		if (cancellation.isCancelled()) {
			throw GenerationException.cancelled();
		}
		if (cancellation.isServerClosing()) {
			throw Shutdown.refusal();
		}
		if (cancellation.isExpired()) {
			throw new GenerationException(Kind.REQUEST_TIMEOUT,
					"The schemas were still being compiled when " + cancellation.timeoutReason() + ".");
		}
	}

	private Generation.Work prepareChoices(GenerationRequest request, Admitted admitted) {
		ServedModel model = admitted.model();
		checkLogitBias(request.sampling(), model.loaded().network().logitsWidth());
		ReplyMemory memory = new ReplyMemory(request, Math.min(maxTokens(request), model.contextLength()),
				this.observer.wantsFields(), admitted.reply(), admitted.owner().cancellation());
		OutputPlan compiled = this.decoding.plan(request.output(), model.dialect(), admitted.grammars()::addGrammar);
		Function<OutputPlan, PromptWriter> writers = (plan) -> promptWriter(model, plan, request, maxTokens(request));
		List<PreparedPrompt> prompts = PreparedPrompt.allOf(request, compiled, writers, admitted.ticket(),
				admitted.grammars());
		PreparedPrompt usual = prompts.getFirst();
		if (!this.checksCalls || !CheckedCalls.appliesTo(usual.plan(), request.messages())) {
			return choices(prompts, admitted, memory, admitted.mailbox().directly());
		}
		OutputPlan plain = usual.plan().withoutTools();
		return new CheckedCalls((route) -> choices(prompts, admitted, memory, route),
				(events) -> launcher(request, admitted, plain, memory)
					.startProbe(usual.writer().writeWithReminder(usual.request().messages()), events),
				(doubt) -> choices(List.of(usual.under(plain, writers.apply(plain)).reporting(List.of(doubt))),
						admitted, memory, admitted.mailbox().directly()),
				admitted.mailbox());
	}

	private int maxTokens(GenerationRequest request) {
		return Objects.requireNonNullElse(request.maxTokens(), this.limits.outputTokens());
	}

	private SequenceLauncher launcher(GenerationRequest request, Admitted admitted, OutputPlan plan,
			ReplyMemory memory) {
		return new SequenceLauncher(admitted.model(), plan, this.decoding, admitted.owner(), admitted.trace(),
				request.sampling(), maxTokens(request), memory,
				LabelScoring.ofReply(admitted.model(), plan, request.sampling(), admitted.partition()), new Drafting(
						admitted.model(), plan, admitted.owner().tenant(), request.prediction(), maxTokens(request)));
	}

	private Choices choices(List<PreparedPrompt> prompts, Admitted admitted, ReplyMemory memory,
			Mailbox.Route mailbox) {
		RequestTrace trace = admitted.trace();
		trace.prepare(admitted.model(), prompts.getFirst().plan(), prompts.getFirst().tokens().length);
		prompts.stream().skip(1).forEach((prompt) -> trace.addPromptTokens(prompt.tokens().length));
		List<Choices.Group> groups = new ArrayList<>();
		for (PreparedPrompt prompt : prompts) {
			GenerationRequest request = prompt.request();
			SequenceLauncher launcher = launcher(request, admitted, prompt.plan(), memory);
			SplittableRandom seeds = new SplittableRandom(request.sampling().seed());
			List<ChoiceRunner> runners = new ArrayList<>();
			while (runners.size() < request.choices()) {
				FallbackRecorder recorder = new FallbackRecorder(trace, this.fallbacks);
				recorder.recordAll(prompt.events(), null);
				runners.add(new ChoiceRunner(trace.id(), groups.size() * request.choices() + runners.size(), request,
						prompt.plan(), prompt.writer(), launcher, recorder, seeds.split(), mailbox));
			}
			groups.add(new Choices.Group(prompt.tokens(), runners));
		}
		return new Choices(groups);
	}

	private Questions prepareQuestions(Questionnaire questionnaire, Admitted admitted) {
		RequestTrace trace = admitted.trace();
		ReplyMemory memory = new ReplyMemory(trace.request(), Questionnaire.ANSWER_TOKENS, this.observer.wantsFields(),
				admitted.reply(), admitted.owner().cancellation());
		// If the longest question fits, no answer is likely to be wasted on a later
		// error.
		admitted.ticket().takeTurn();
		Questions.Prepared longest = prepareQuestion(questionnaire, questionnaire.longest(), admitted, memory);
		admitted.ticket().endTurn();
		trace.prepare(admitted.model(), longest.launcher().plan(), longest.prompt().length);
		return new Questions(questionnaire.questions(), this.limits.choices(),
				(index) -> prepareQuestion(questionnaire, index, admitted, memory), trace,
				new FallbackRecorder(trace, this.fallbacks), admitted.mailbox());
	}

	private Questions.Prepared prepareQuestion(Questionnaire questionnaire, int index, Admitted admitted,
			ReplyMemory memory) {
		ServedModel model = admitted.model();
		GenerationRequest request = questionnaire.request(index);
		OutputPlan plan = this.decoding.plan(request.output(), model.dialect(), admitted.grammars()::addGrammar);
		PromptWriter prompts = promptWriter(model, plan, request, Questionnaire.ANSWER_TOKENS);
		int[] prompt = prompts.write(request.messages());
		if (prompt.length + Questionnaire.ANSWER_TOKENS > model.contextLength()) {
			throw new GenerationException(Kind.CONTEXT_LENGTH_EXCEEDED,
					"With questions[%d] the prompt has %d tokens, and the answer needs %d, but the context holds %d."
						.formatted(index, prompt.length, Questionnaire.ANSWER_TOKENS, model.contextLength()));
		}
		LabelScoring labels = LabelScoring.ofQuestion(model, plan, prompts, questionnaire.questions().get(index),
				admitted.partition());
		return new Questions.Prepared(prompt,
				new SequenceLauncher(model, plan, this.decoding, admitted.owner(), admitted.trace(), request.sampling(),
						Questionnaire.ANSWER_TOKENS, memory, labels,
						new Drafting(model, plan, admitted.owner().tenant(), "", Questionnaire.ANSWER_TOKENS)));
	}

	private PromptWriter promptWriter(ServedModel model, OutputPlan plan, GenerationRequest request, int maxTokens) {
		return new PromptWriter(model.loaded(), model.contextLength(), plan, request.templateVariables(), maxTokens);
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

	/** What a request holds once it has its model, whatever it asks of it. */
	private record Admitted(ServedModel model, RequestTrace trace, Sequence.Owner owner, WaitingRoom.Ticket ticket,
			MemoryLedger.Reservation grammars, MemoryLedger.Reservation reply, Mailbox mailbox) {

		String partition() {
			return this.owner.tenant().partition();
		}

	}

}

package dev.formwork.generation;

import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.FallbackLog;
import dev.formwork.constraint.JsonSchemaLogitsProcessor;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.conflict.Conflict;

/**
 * A request that has passed every check, with all that it takes to start its sequences.
 */
record Job(String id, GenerationRequest request, ServedModel model, OutputPlan plan, PromptWriter prompts,
		int maxTokens, Deadline deadline, WaitingRoom.Ticket ticket, ConstrainedDecodingService decoding,
		FallbackLog fallbacks, RequestTrace trace) {

	Sequence submit(int choice, int[] prompt, SplittableRandom random, Consumer<Update> updates) {
		Scheduler scheduler = this.model.scheduler();
		int budget = Math.min(this.maxTokens, scheduler.contextLength() - prompt.length);
		Sequence sequence = new Sequence(new Sequence.Owner(this.id, this.deadline, false, this.ticket::close, updates),
				this.trace.beginTry(choice, this.plan, prompt.length, budget),
				this.model.loaded().tokenizer().vocabulary(), prompt, budget, this.request.sampling(), random,
				(listener) -> this.decoding.newProcessor(this.plan, prompt, budget, listener));
		scheduler.submit(sequence);
		return sequence;
	}

	/**
	 * Starts a greedy sequence with no mask, which no operator sees.
	 * @param tokens another sequence's up to a conflict, and the token that was wanted
	 */
	Sequence lookAhead(int[] tokens, Conflict conflict, int maxTokens, Consumer<Update> updates) {
		Sampling greedy = new Sampling(0, 1, 0, 0, 0, Sampling.Penalties.NONE, Map.of(), 0, Sampling.NO_LOGPROBS);
		Sequence sequence = new Sequence(new Sequence.Owner(this.id, this.deadline, true, this.ticket::close, updates),
				this.trace.unlisted(this.plan, tokens.length, maxTokens), this.model.loaded().tokenizer().vocabulary(),
				tokens, maxTokens, greedy, new SplittableRandom(0),
				(listener) -> JsonSchemaLogitsProcessor.lookingAhead(this.plan, conflict, maxTokens, listener));
		this.model.scheduler().submit(sequence);
		return sequence;
	}

}

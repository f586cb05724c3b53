package dev.formwork.generation;

import java.util.SplittableRandom;
import java.util.function.Consumer;

import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.FallbackLog;
import dev.formwork.constraint.OutputPlan;

/**
 * A request that has passed every check, with all that it takes to start its sequences.
 */
record Job(String id, GenerationRequest request, ServedModel model, OutputPlan plan, PromptWriter prompts,
		int maxTokens, Deadline deadline, WaitingRoom.Ticket ticket, ConstrainedDecodingService decoding,
		FallbackLog fallbacks, RequestTrace trace) {

	Sequence submit(int choice, int[] prompt, SplittableRandom random, Consumer<Update> updates) {
		Scheduler scheduler = this.model.scheduler();
		int budget = Math.min(this.maxTokens, scheduler.contextLength() - prompt.length);
		Sequence sequence = new Sequence(new Sequence.Owner(this.id, this.deadline, this.ticket::close, updates),
				this.trace.beginTry(choice, this.plan, prompt.length, budget),
				this.model.loaded().tokenizer().vocabulary(), prompt, budget, this.request.sampling(), random,
				(listener) -> this.decoding.newProcessor(this.plan, prompt, budget, listener));
		scheduler.submit(sequence);
		return sequence;
	}

}

package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

import dev.formwork.constraint.BoundPlan;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.reply.ReplyDecoder;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.prompt.PromptWriter;

/**
 * One of a request's prompts, as the model will read it.
 *
 * @param request with only the messages that the prompt has
 * @param plan bound to those messages
 * @param events what each reply to this prompt has to report from the start
 */
@SuppressWarnings("ArrayRecordComponent")
record PreparedPrompt(GenerationRequest request, OutputPlan plan, PromptWriter writer, int[] tokens,
		List<FallbackEvent> events) {

	/**
	 * Writes each of a request's prompts.
	 * @param writers gives the prompt writer for a plan
	 * @param grammars books the grammars that are made for the request's text
	 * @throws GenerationException if the model cannot take one of them
	 */
	static List<PreparedPrompt> allOf(GenerationRequest request, OutputPlan compiled,
			Function<OutputPlan, PromptWriter> writers, WaitingRoom.Ticket ticket, MemoryLedger.Reservation grammars) {
		List<PreparedPrompt> prompts = new ArrayList<>();
		for (int index = 0; index < request.promptCount(); index++) {
			ticket.takeTurn();
			// The prompt comes first, so that text too long for the context is never
			// indexed.
			PreparedPrompt unbound = write(request, index, compiled, writers.apply(compiled));
			ticket.endTurn();
			BoundPlan bound = BoundPlan.of(compiled, quotableTexts(unbound.request.messages()), grammars::addGrammar);
			PreparedPrompt prompt = unbound;
			if (bound.dropsAnything()) {
				ticket.takeTurn();
				prompt = unbound.under(bound.plan(), writers.apply(bound.plan()));
				ticket.endTurn();
			}
			ReplyDecoder.prefillFault(bound.plan()).ifPresent((fault) -> {
				throw new GenerationException(Kind.INVALID_MESSAGES,
						"The assistant's last message cannot be continued: " + fault + ".");
			});
			prompts.add(new PreparedPrompt(prompt.request, bound.plan(), prompt.writer, prompt.tokens, prompt.events)
				.reporting(bound.skippedTools()));
		}
		return prompts;
	}

	private static PreparedPrompt write(GenerationRequest request, int index, OutputPlan plan, PromptWriter writer) {
		List<Message> messages = request.messages();
		if (request.output().opening().raw()) {
			List<int[]> ids = request.promptOptions().tokens();
			return new PreparedPrompt(request.withMessages(List.of(messages.get(index).at(index))), plan, writer,
					ids.isEmpty() ? writer.writeRaw(messages.get(index).content()) : writer.takeRaw(ids.get(index)),
					request.notices());
		}
		List<Message> kept = request.promptOptions().truncates() ? writer.truncate(messages) : messages;
		PreparedPrompt prompt = new PreparedPrompt(request.withMessages(kept), plan, writer, writer.write(kept),
				request.notices());
		return (kept.size() == messages.size()) ? prompt
				: prompt.reporting(List.of(new FallbackEvent(FallbackEvent.Type.INPUT_TRUNCATED, "",
						"The context is too short for the conversation, so its oldest turns were left out: %d of %d"
							.formatted(messages.size() - kept.size(), messages.size()))));
	}

	private static List<String> quotableTexts(List<Message> messages) {
		return messages.stream()
			.filter((message) -> message.role() == Message.Role.USER || message.role() == Message.Role.TOOL)
			.map(Message::content)
			.toList();
	}

	/** The same conversation, written for a plan that offers less. */
	PreparedPrompt under(OutputPlan plan, PromptWriter writer) {
		return new PreparedPrompt(this.request, plan, writer, writer.write(this.request.messages()), this.events);
	}

	PreparedPrompt reporting(List<FallbackEvent> more) {
		return new PreparedPrompt(this.request, this.plan, this.writer, this.tokens,
				Stream.concat(this.events.stream(), more.stream()).toList());
	}

}

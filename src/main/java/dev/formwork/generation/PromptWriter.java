package dev.formwork.generation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.Message.Role;
import org.jspecify.annotations.Nullable;

/**
 * Writes one request's prompts, with its tools and its schema where the model sees them.
 */
final class PromptWriter {

	/** The schema is left out of a prompt if it would leave the reply less than this. */
	private static final int ROOM_FOR_REPLY = 256;

	/** A prompt that is too long by more tokens than this is not counted to its end. */
	private static final int COUNTED_EXCESS = 100_000;

	private final ServedModel model;

	private final OutputPlan plan;

	private final CallFormat callFormat;

	private final int maxTokens;

	private final Map<String, Object> variables;

	PromptWriter(ServedModel model, OutputPlan plan, Map<String, Object> templateVariables, int maxTokens) {
		this.model = model;
		this.plan = plan;
		this.callFormat = model.dialect().callFormat();
		this.maxTokens = maxTokens;
		this.variables = new LinkedHashMap<>(templateVariables);
		Boolean thinks = plan.spec().thinks();
		if (thinks != null) {
			this.variables.put("enable_thinking", thinks);
		}
		if (!plan.tools().isEmpty() && this.callFormat != CallFormat.DESCRIBED) {
			this.variables.put("tools", TemplateInput.tools(plan));
		}
	}

	/**
	 * @throws GenerationException if the template refuses the messages, or they leave no
	 * room for a reply
	 */
	int[] write(List<Message> messages) {
		int context = this.model.scheduler().contextLength();
		String answer = this.plan.spec().constraints().describeSchema() ? Instructions.answer(this.plan) : null;
		if (answer != null) {
			int[] described = encode(messages, answer);
			if (described.length + Math.min(this.maxTokens, ROOM_FOR_REPLY) <= context) {
				return described;
			}
		}
		int[] prompt = encode(messages, null);
		if (prompt.length >= context) {
			boolean byBudget = context < this.model.loaded().network().contextLength();
			throw new GenerationException(Kind.CONTEXT_LENGTH_EXCEEDED,
					"The prompt has %s tokens, but the context holds %d, the reply included%s.".formatted(
							(prompt.length > countingLimit()) ? "more than " + countingLimit() : prompt.length, context,
							byBudget ? " (a larger formwork.scheduler.kv-budget would hold more)" : ""));
		}
		return prompt;
	}

	private int countingLimit() {
		return this.model.scheduler().contextLength() + COUNTED_EXCESS;
	}

	private int[] encode(List<Message> messages, @Nullable String answer) {
		List<String> system = new ArrayList<>();
		int first = 0;
		for (; first < messages.size() && messages.get(first).role() == Role.SYSTEM; first++) {
			system.add(messages.get(first).content());
		}
		if (!this.plan.tools().isEmpty() && this.callFormat == CallFormat.DESCRIBED) {
			system.add(Instructions.tools(this.plan));
		}
		if (answer != null) {
			system.add(answer);
		}
		List<Message> turns = new ArrayList<>(messages.subList(first, messages.size()));
		if (!system.isEmpty()) {
			turns.addFirst(
					Message.of(Role.SYSTEM, ((first == 0) ? Instructions.PERSONA : "") + String.join("\n\n", system)));
		}
		try {
			return render(turns);
		}
		catch (IllegalArgumentException refusal) {
			return renderWithoutSystemRole(turns, refusal);
		}
	}

	/** Some templates know no system role: its text then leads the first user turn. */
	private int[] renderWithoutSystemRole(List<Message> turns, IllegalArgumentException refusal) {
		if (turns.size() > 1 && turns.get(0).role() == Role.SYSTEM && turns.get(1).role() == Role.USER) {
			String system = turns.removeFirst().content();
			turns.set(0, Message.of(Role.USER, system + "\n\n" + turns.getFirst().content()));
			try {
				return render(turns);
			}
			catch (IllegalArgumentException again) {
				refusal = again;
			}
		}
		throw new GenerationException(Kind.INVALID_MESSAGES,
				"The model's chat template refuses these messages: " + refusal.getMessage());
	}

	private int[] render(List<Message> turns) {
		int[] prompt = this.model.loaded()
			.chatFormat()
			.encode(TemplateInput.messages(turns, this.callFormat), this.variables, countingLimit());
		if (prompt.length == 0) {
			throw new IllegalArgumentException("they make an empty prompt");
		}
		return prompt;
	}

}

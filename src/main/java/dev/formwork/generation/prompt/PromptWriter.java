package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.generation.GenerationException;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.model.LoadedModel;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Writes one request's prompts, so that the model sees its tools and its schema.
 * <p>
 * The mask makes a reply valid, but a model fills a schema in better if it has read it.
 * So the schema is added to the system message, unless that would leave too little of the
 * context for the reply. Tools go to the chat template as its {@code tools} variable. If
 * the template has none, they are described in the system message too. A request with a
 * schema and the one message "Who wrote Emma?" thus becomes a system turn with the
 * schema, that user turn, and the header of the assistant's turn.
 */
@Internal
public final class PromptWriter {

	/** The schema is left out of a prompt if it would leave the reply less than this. */
	private static final int ROOM_FOR_REPLY = 256;

	/** A prompt that is too long by more tokens than this is not counted to its end. */
	private static final int COUNTED_EXCESS = 100_000;

	private final LoadedModel model;

	private final int contextLength;

	private final OutputPlan plan;

	private final CallFormat callFormat;

	private final int maxTokens;

	private final Map<String, Object> variables;

	/**
	 * @param contextLength the most tokens of a prompt and its reply together
	 */
	public PromptWriter(LoadedModel model, int contextLength, OutputPlan plan, Map<String, Object> templateVariables,
			int maxTokens) {
		this.model = model;
		this.contextLength = contextLength;
		this.plan = plan;
		this.callFormat = plan.dialect().callFormat();
		this.maxTokens = maxTokens;
		this.variables = new LinkedHashMap<>(templateVariables);
		Boolean thinks = plan.spec().thinks();
		if (thinks != null) {
			this.variables.put("enable_thinking", thinks);
		}
		if (!plan.tools().isEmpty() && plan.dialect().coverage().tools()) {
			this.variables.put("tools", TemplateInput.tools(plan));
		}
		if (this.callFormat == CallFormat.HARMONY) {
			this.variables.putIfAbsent("reasoning_effort", harmonyEffort(plan.spec()));
		}
	}

	/** The nearest of the three levels that gpt-oss was trained on. */
	private static String harmonyEffort(OutputSpec spec) {
		return switch (Boolean.FALSE.equals(spec.thinks()) ? "none" : spec.thinking().effort()) {
			case "none", "minimal", "low" -> "low";
			case "high", "xhigh", "max" -> "high";
			case null, default -> "medium";
		};
	}

	/**
	 * The tokens of the prompt for these messages.
	 * @throws GenerationException if the template refuses the messages, or they leave no
	 * room for a reply
	 */
	public int[] write(List<Message> messages) {
		String answer = this.plan.spec().constraints().describeSchema() ? Instructions.answer(this.plan) : null;
		if (answer != null) {
			int[] described = encode(messages, answer);
			if (described.length + Math.min(this.maxTokens, ROOM_FOR_REPLY) <= this.contextLength) {
				return described;
			}
		}
		int[] prompt = encode(messages, null);
		if (prompt.length >= this.contextLength) {
			boolean byBudget = this.contextLength < this.model.network().contextLength();
			throw new GenerationException(Kind.CONTEXT_LENGTH_EXCEEDED,
					"The prompt has %s tokens, but the context holds %d, the reply included%s.".formatted(
							(prompt.length > countingLimit()) ? "more than " + countingLimit() : prompt.length,
							this.contextLength, byBudget
									? " (a larger formwork.memory.budget would hold more, up to formwork.scheduler.kv-budget if that is set)"
									: ""));
		}
		return prompt;
	}

	/**
	 * As {@link #write}, followed by a reply that the validator rejected and a request to
	 * correct it.
	 */
	public int[] writeRetry(List<Message> messages, Message rejected, String complaints) {
		List<Message> extended = new ArrayList<>(messages);
		extended.add(rejected);
		extended.add(Message.of(Role.USER, Instructions.correction(complaints)));
		return write(extended);
	}

	/**
	 * As {@link #write}, with a reminder after the last message, which is the user's,
	 * that no tool has to be called.
	 */
	public int[] writeWithReminder(List<Message> messages) {
		List<Message> reminded = new ArrayList<>(messages);
		reminded.add(Message.of(Role.USER, reminded.removeLast().content() + "\n\n" + ToolInstructions.MAY_DECLINE));
		return write(reminded);
	}

	private int countingLimit() {
		return this.contextLength + COUNTED_EXCESS;
	}

	private int[] encode(List<Message> messages, @Nullable String answer) {
		List<String> system = new ArrayList<>();
		int first = 0;
		for (; first < messages.size() && messages.get(first).role() == Role.SYSTEM; first++) {
			system.add(messages.get(first).content());
		}
		String tools = ToolInstructions.describe(this.plan, first > 0 || answer != null);
		if (tools != null) {
			system.add(tools);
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

	/** For a template with no system role, puts that text into the first user turn. */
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
		int[] prompt = this.model.chatFormat()
			.encode(TemplateInput.messages(turns, this.callFormat, this.plan.dialect().coverage()), this.variables,
					countingLimit());
		if (prompt.length == 0) {
			throw new IllegalArgumentException("they make an empty prompt");
		}
		return prompt;
	}

}

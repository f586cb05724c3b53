package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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
		return requireRoom(describeIfRoom(messages, countingLimit()));
	}

	/** The length of what {@link #write} gives, or of what it refuses as too long. */
	public int count(List<Message> messages) {
		return describeIfRoom(messages, Integer.MAX_VALUE).length;
	}

	/**
	 * The conversation without as many of its oldest turns as keep the reply from its
	 * {@code max_tokens}, or from a quarter of the context if that is less.
	 */
	public List<Message> truncate(List<Message> messages) {
		int room = this.contextLength - Math.clamp(this.contextLength / 4, 1, this.maxTokens);
		return Truncation.shorten(messages, (kept) -> encode(kept, answerInstructions(), room).length <= room);
	}

	/** The tokens of a prompt that is the client's own, with no template. */
	public int[] writeRaw(String text) {
		try {
			return takeRaw(this.model.chatFormat().encodeRaw(text, countingLimit()));
		}
		catch (IllegalArgumentException refusal) {
			throw new GenerationException(Kind.INVALID_MESSAGES,
					"The prompt cannot be tokenized: " + refusal.getMessage());
		}
	}

	/** As {@link #writeRaw}, for a prompt that has been tokenized. */
	public int[] takeRaw(int[] prompt) {
		int size = Math.min(this.model.tokenizer().vocabulary().size(), this.model.network().logitsWidth());
		if (prompt.length == 0 || Arrays.stream(prompt).anyMatch((token) -> token < 0 || token >= size)) {
			throw new GenerationException(Kind.INVALID_MESSAGES,
					"A prompt needs at least one token, and this model's ids run from 0 to %d.".formatted(size - 1));
		}
		return requireRoom(prompt);
	}

	private @Nullable String answerInstructions() {
		return this.plan.spec().constraints().describeSchema() ? Instructions.answer(this.plan) : null;
	}

	private int[] describeIfRoom(List<Message> messages, int limit) {
		String answer = answerInstructions();
		if (answer != null) {
			int[] described = encode(messages, answer, this.contextLength);
			if (described.length + Math.min(this.maxTokens, ROOM_FOR_REPLY) <= this.contextLength) {
				return described;
			}
		}
		return encode(messages, null, limit);
	}

	private int[] requireRoom(int[] prompt) {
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
		reminded.add(Message.of(Role.USER, reminded.removeLast().content() + "\n\n" + ToolInstructions.MAY_DECLINE)
			.named(messages.getLast().name()));
		return write(reminded);
	}

	private int countingLimit() {
		return this.contextLength + COUNTED_EXCESS;
	}

	/**
	 * @param limit once there are more tokens than this, the rest may be left out
	 */
	private int[] encode(List<Message> messages, @Nullable String answer, int limit) {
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
		String refusal = "";
		for (UnaryOperator<List<Message>> form : TurnForms.FROM_LEAST_CHANGED) {
			try {
				return withPrefill(render(form.apply(turns), limit));
			}
			catch (IllegalArgumentException ex) {
				refusal = String.valueOf(ex.getMessage());
			}
		}
		throw new GenerationException(Kind.INVALID_MESSAGES,
				"The model's chat template refuses these messages: " + refusal);
	}

	private int[] render(List<Message> turns, int limit) {
		int[] prompt = this.model.chatFormat()
			.encode(TemplateInput.messages(turns, this.callFormat, this.plan.dialect().coverage()), this.variables,
					limit);
		if (prompt.length == 0) {
			throw new IllegalArgumentException("they make an empty prompt");
		}
		return prompt;
	}

	/**
	 * The prefill follows the header, just as if the model had written it. A template
	 * would trim it, and close its turn.
	 */
	private int[] withPrefill(int[] prompt) {
		String prefill = this.plan.spec().opening().prefill();
		return prefill.isEmpty() ? prompt
				: Stream.of(prompt, this.plan.dialect().leadToContent(prompt), this.model.tokenizer().encode(prefill))
					.flatMapToInt(Arrays::stream)
					.toArray();
	}

}

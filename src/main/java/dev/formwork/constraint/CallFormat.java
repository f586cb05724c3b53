package dev.formwork.constraint;

import java.util.List;

import dev.formwork.support.Internal;

/**
 * How a model writes tool calls. One call is {@code opener + beforeName + name +
 * afterName + arguments + afterArguments}, and {@code separator} stands for the opener in
 * further calls.
 */
public enum CallFormat {

	/** Qwen, Hermes and their followers. */
	HERMES("<tool_call>", "\n{\"name\": \"", "\", \"arguments\": ", "}\n</tool_call>", "\n<tool_call>", "",
			"<tool_call> </tool_call>"),

	/** One call as the whole reply, with no marker. */
	LLAMA_3("{\"name\": \"", "", "\", \"parameters\": ", "}", "", "", "<|python_tag|>"),

	/** Mistral's list of calls. */
	MISTRAL_LIST("[TOOL_CALLS]", "[{\"name\": \"", "\", \"arguments\": ", "}", ", ", "]", "[TOOL_CALLS]"),

	/** Mistral since Small 3.2. */
	MISTRAL("[TOOL_CALLS]", "", "[ARGS]", "", "[TOOL_CALLS]", "", "[TOOL_CALLS] [ARGS]"),

	GEMMA_4("<|tool_call>", "call:", "", "<tool_call|>", "<|tool_call>", "", "<|tool_call> <tool_call|> <|\"|>"),

	/**
	 * For a model whose template has no format that is known: the prompt describes it.
	 */
	DESCRIBED("{\"name\": \"", "", "\", \"arguments\": ", "}", "\n{\"name\": \"", "", "");

	@Internal
	public static final String GEMMA_QUOTE = "<|\"|>";

	private static final String LLAMA_TYPED_OPENER = "{\"type\": \"function\", \"name\": \"";

	@Internal
	public final String opener;

	@Internal
	public final String beforeName;

	@Internal
	public final String afterName;

	@Internal
	public final String afterArguments;

	/** Empty if the model makes one call at a time. */
	@Internal
	public final String separator;

	@Internal
	public final String afterLastCall;

	private final String markers;

	CallFormat(String opener, String beforeName, String afterName, String afterArguments, String separator,
			String afterLastCall, String markers) {
		this.opener = opener;
		this.beforeName = beforeName;
		this.afterName = afterName;
		this.afterArguments = afterArguments;
		this.separator = separator;
		this.afterLastCall = afterLastCall;
		this.markers = markers;
	}

	/** Recognises a format by what a chat template writes for the calls in a history. */
	static CallFormat of(String template) {
		if (!template.contains("tools")) {
			return DESCRIBED;
		}
		if (template.contains(GEMMA_4.opener) && template.contains(GEMMA_QUOTE)) {
			return GEMMA_4;
		}
		if (template.contains(MISTRAL.opener)) {
			return template.contains(MISTRAL.afterName) ? MISTRAL : MISTRAL_LIST;
		}
		// Some templates put XML between Hermes's tags.
		if (template.contains(HERMES.opener) && !template.contains("<function=") && !template.contains("<arg_key>")) {
			return HERMES;
		}
		return (template.contains("<|start_header_id|>") && template.contains("\"parameters\": ")) ? LLAMA_3
				: DESCRIBED;
	}

	/** Writes a call in a format whose arguments are JSON. */
	public String write(String name, String arguments) {
		return this.opener + this.beforeName + name + this.afterName + arguments + this.afterArguments;
	}

	@Internal
	public List<String> markers() {
		return this.markers.isEmpty() ? List.of() : List.of(this.markers.split(" ", -1));
	}

	/** Whether the opener is unmistakable, so that a call may follow some text. */
	@Internal
	public boolean opensAnywhere() {
		return !this.opener.startsWith("{");
	}

	/** The ways in which the model opens a call at the start of a reply. */
	@Internal
	public List<String> openers() {
		return switch (this) {
			case LLAMA_3 -> List.of(this.opener, "<|python_tag|>" + this.opener, LLAMA_TYPED_OPENER,
					"<|python_tag|>" + LLAMA_TYPED_OPENER);
			case DESCRIBED -> List.of(this.opener, "{\"name\":\"");
			default -> List.of(this.opener);
		};
	}

	/** What stands between one call and the next one's name. */
	@Internal
	public String beforeNextName() {
		return this.separator + ((this == MISTRAL_LIST) ? this.beforeName.substring(1) : this.beforeName);
	}

}

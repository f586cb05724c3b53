package dev.formwork.constraint;

import java.util.List;
import java.util.stream.Stream;

import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;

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
	DESCRIBED("{\"name\": \"", "", "\", \"arguments\": ", "}", "\n{\"name\": \"", "", ""),

	/** Qwen since 3.5, and Qwen3-Coder: a tag for each argument. */
	QWEN_XML("<tool_call>", "\n<function=", ">\n", "function>\n</tool_call>", "\n<tool_call>", "",
			"<tool_call> </tool_call>"),

	/** gpt-oss: a call is a message of its own, addressed to the tool. */
	HARMONY("<|channel|>commentary to=functions.", "", " <|constrain|>json<|message|>", "", "", "",
			"<|start|> <|end|> <|channel|> <|constrain|> <|message|>"),

	/** Granite 3's list, in which the model writes the arguments before the name. */
	GRANITE("<tool_call>", "[{\"name\": \"", "\", \"arguments\": ", "}", ", ", "]", "<|tool_call|>"),

	/** SmolLM2-1.7B's list, which its template does not know: the prompt describes it. */
	SMOLLM_2("<tool_call>", "[{\"name\": \"", "\", \"arguments\": ", "}", ", ", "]</tool_call>", ""),

	/** LFM2: a list of Python calls, whose arguments include the closing parenthesis. */
	LFM_2("<|tool_call_start|>", "[", "(", "", ", ", "]<|tool_call_end|>", "<|tool_call_start|> <|tool_call_end|>");

	@Internal
	public static final String GEMMA_QUOTE = "<|\"|>";

	/** Llama also echoes the shape in which its template shows the tools. */
	private static final List<String> LLAMA_OPENERS = List.of(LLAMA_3.opener, "{\"type\": \"function\", \"name\": \"",
			"{\"type\": \"function\", \"function\": \"", "{\"type\": \"function\", \"function\": {\"name\": \"");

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
	@Internal
	public static CallFormat of(String template, Tokenizer tokenizer) {
		if (!template.contains("tools")) {
			return DESCRIBED;
		}
		if (template.contains(GEMMA_4.opener) && template.contains(GEMMA_QUOTE)) {
			return tokenizer.addedToken(GEMMA_QUOTE).isPresent() ? GEMMA_4 : DESCRIBED;
		}
		if (template.contains("<|channel|>commentary")) {
			return HARMONY;
		}
		if (template.contains("<|start_of_role|>") && template.contains("<|tool_call|>")) {
			return GRANITE;
		}
		// Some of LFM2's templates print no calls, so they lack its markers.
		if (template.contains("List of tools: ") && tokenizer.addedToken(LFM_2.opener).isPresent()) {
			return LFM_2;
		}
		if (template.contains(MISTRAL.opener)) {
			return template.contains(MISTRAL.afterName) ? MISTRAL : MISTRAL_LIST;
		}
		// GLM and its followers put an XML of their own between Hermes's tags.
		if (template.contains(HERMES.opener) && !template.contains("<arg_key>")) {
			return template.contains("<function=") ? QWEN_XML : HERMES;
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

	/** The characters that may end a key or a string, beyond those of JSON. */
	String delimiters() {
		return switch (this) {
			case QWEN_XML -> "<>";
			case LFM_2 -> "'=";
			default -> "";
		};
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
			case LLAMA_3 -> LLAMA_OPENERS.stream().flatMap((one) -> Stream.of(one, "<|python_tag|>" + one)).toList();
			case GRANITE -> List.of(this.opener, "<|tool_call|>");
			case DESCRIBED -> List.of(this.opener, "{\"name\":\"");
			default -> List.of(this.opener);
		};
	}

	/** What stands between one call and the next one's name. */
	@Internal
	public String beforeNextName() {
		return this.separator + (this.beforeName.startsWith("[") ? this.beforeName.substring(1) : this.beforeName);
	}

	/**
	 * Whether the calls are a JSON list after a tag. The model lays such a list out as it
	 * likes, and writes an empty one to decline.
	 */
	@Internal
	public boolean isTaggedList() {
		return this == GRANITE || this == SMOLLM_2;
	}

	/** A request's options, as they apply to arguments in this format. */
	GrammarOptions forArguments(GrammarOptions asked) {
		return switch (this) {
			// The notation has no whitespace, and the model sorts its keys.
			case GEMMA_4 -> new GrammarOptions(Whitespace.COMPACT, asked.maxWhitespace(),
					(asked.propertyOrder() == PropertyOrder.FLEXIBLE) ? PropertyOrder.ANY : asked.propertyOrder(),
					asked.additionalProperties());
			case LFM_2 -> new GrammarOptions(Whitespace.COMPACT, asked.maxWhitespace(), asked.propertyOrder(),
					asked.additionalProperties());
			// The notation ends a number with a space, which the client never gets.
			case QWEN_XML -> new GrammarOptions(Whitespace.FLEXIBLE, GrammarOptions.DEFAULTS.maxWhitespace(),
					asked.propertyOrder(), asked.additionalProperties());
			default -> asked;
		};
	}

}

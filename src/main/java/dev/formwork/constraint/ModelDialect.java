package dev.formwork.constraint;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;
import org.jspecify.annotations.Nullable;

/** How a model writes: its tokens, and its formats for tool calls and reasoning. */
public final class ModelDialect {

	/** Enough tokens for an opening marker that is spelled as text, and line breaks. */
	private static final int PROMPT_TAIL = 16;

	private final Tokenizer tokenizer;

	private final TokenIndex tokenIndex;

	private final Lexicon lexicon;

	private final CallFormat callFormat;

	private final @Nullable ReasoningFormat reasoningFormat;

	private final TemplateCoverage coverage;

	/**
	 * @param template the source of the model's chat template
	 */
	public ModelDialect(Tokenizer tokenizer, String template) {
		this(tokenizer, CallFormat.of(template, tokenizer), ReasoningFormat.of(template, tokenizer).orElse(null),
				TemplateCoverage.ALL);
	}

	@Internal
	public ModelDialect(Tokenizer tokenizer, CallFormat calls, @Nullable ReasoningFormat reasoning,
			TemplateCoverage coverage) {
		this.tokenizer = tokenizer;
		this.callFormat = calls;
		// Harmony's reasoning is one of its messages, and has no markers of its own.
		this.reasoningFormat = (calls == CallFormat.HARMONY) ? null : reasoning;
		this.coverage = (calls == CallFormat.DESCRIBED || calls == CallFormat.SMOLLM_2)
				? new TemplateCoverage(false, false, false, coverage.names()) : coverage;
		List<String> markers = new ArrayList<>(this.callFormat.markers());
		if (this.reasoningFormat != null) {
			markers.addAll(List.of(this.reasoningFormat.open, this.reasoningFormat.close));
		}
		this.tokenIndex = new TokenIndex(tokenizer.vocabulary());
		this.lexicon = new Lexicon(tokenizer, this.tokenIndex.trie(), markers, calls.delimiters());
	}

	public CallFormat callFormat() {
		return this.callFormat;
	}

	Tokenizer tokenizer() {
		return this.tokenizer;
	}

	TokenIndex tokenIndex() {
		return this.tokenIndex;
	}

	@Internal
	public Lexicon lexicon() {
		return this.lexicon;
	}

	@Internal
	public @Nullable ReasoningFormat reasoningFormat() {
		return this.reasoningFormat;
	}

	@Internal
	public TemplateCoverage coverage() {
		return this.coverage;
	}

	/** Whether the template has left the model inside its reasoning. */
	@Internal
	public boolean opensReasoning(int[] prompt) {
		if (this.reasoningFormat == null) {
			return false;
		}
		byte[] tail = Bytes.concat(Arrays.stream(prompt, Math.max(0, prompt.length - PROMPT_TAIL), prompt.length)
			// Any other control token ends a message, whose text must not count.
			.mapToObj((token) -> (this.lexicon.symbols(token).length > 0) ? this.lexicon.symbols(token)
					: Bytes.of(Lexicon.END))
			.toArray(byte[][]::new));
		int end = tail.length;
		while (end > 0 && Bytes.isWhitespace(tail[end - 1])) {
			end--;
		}
		byte[] open = this.lexicon.spell(this.reasoningFormat.open + this.reasoningFormat.label);
		return end >= open.length && Arrays.equals(tail, end - open.length, end, open, 0, open.length);
	}

	/**
	 * The tokens that lead from the end of a prompt, past any reasoning, to the reply's
	 * content.
	 */
	@Internal
	public int[] leadToContent(int[] prompt) {
		String lead = (this.callFormat == CallFormat.HARMONY) ? "<|channel|>final<|message|>"
				: (this.reasoningFormat != null && opensReasoning(prompt)) ? "\n" + this.reasoningFormat.close + "\n\n"
						: "";
		return this.lexicon.encode(this.lexicon.spell(lead));
	}

	/**
	 * What the chat template prints in the model's call format. The server writes the
	 * rest into the messages' text.
	 *
	 * @param tools whether it shows the tools that are offered
	 * @param calls whether it prints earlier calls and their results
	 * @param reasoning whether it prints the reasoning before a call that awaits its
	 * answer
	 * @param names whether it prints who sent a message
	 */
	@Internal
	public record TemplateCoverage(boolean tools, boolean calls, boolean reasoning, boolean names) {

		public static final TemplateCoverage ALL = new TemplateCoverage(true, true, true, true);

	}

}

package dev.formwork.constraint;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.formwork.grammar.TokenIndex;
import dev.formwork.text.Tokenizer;
import org.jspecify.annotations.Nullable;

/** What is worked out once about how a model writes: its tokens, calls and reasoning. */
public final class ModelDialect {

	/** Enough tokens for an opening marker that is spelled as text, and line breaks. */
	private static final int PROMPT_TAIL = 16;

	private final TokenIndex tokenIndex;

	private final Lexicon lexicon;

	private final CallFormat callFormat;

	private final @Nullable ReasoningFormat reasoningFormat;

	/**
	 * @param template the source of the model's chat template
	 */
	public ModelDialect(Tokenizer tokenizer, String template) {
		CallFormat calls = CallFormat.of(template);
		boolean lacksQuote = calls == CallFormat.GEMMA_4 && tokenizer.addedToken(CallFormat.GEMMA_QUOTE).isEmpty();
		this.callFormat = lacksQuote ? CallFormat.DESCRIBED : calls;
		this.reasoningFormat = ReasoningFormat.of(template, tokenizer).orElse(null);
		List<String> markers = new ArrayList<>(this.callFormat.markers());
		if (this.reasoningFormat != null) {
			markers.addAll(List.of(this.reasoningFormat.open, this.reasoningFormat.close));
		}
		this.lexicon = new Lexicon(tokenizer, markers);
		this.tokenIndex = new TokenIndex(tokenizer.vocabulary());
	}

	public CallFormat callFormat() {
		return this.callFormat;
	}

	TokenIndex tokenIndex() {
		return this.tokenIndex;
	}

	Lexicon lexicon() {
		return this.lexicon;
	}

	@Nullable ReasoningFormat reasoningFormat() {
		return this.reasoningFormat;
	}

	/** Whether the template has left the model inside its reasoning. */
	boolean opensReasoning(int[] prompt) {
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

}

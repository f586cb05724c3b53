package dev.formwork.constraint;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;
import org.jspecify.annotations.Nullable;

/** How a model writes: its tokens, and its formats for tool calls and reasoning. */
public final class ModelDialect {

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
		this.tokenIndex = new TokenIndex(tokenizer.vocabulary());
		this.lexicon = new Lexicon(tokenizer, this.tokenIndex.trie(), markers);
	}

	public CallFormat callFormat() {
		return this.callFormat;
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

}

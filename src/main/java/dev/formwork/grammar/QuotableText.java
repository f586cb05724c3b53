package dev.formwork.grammar;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.span.SpanIndex;
import dev.formwork.span.Spans;
import dev.formwork.support.Internal;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * The text that one request's {@code x-verbatim} strings must come from. It builds what
 * its grammars need on demand, so that they share it. For one request and one vocabulary,
 * and one thread at a time.
 */
@Internal
public final class QuotableText {

	private static final int BYTES_PER_STEP = 3;

	private final List<String> texts;

	private final Map<Language, Spans> spans = new HashMap<>();

	private final Map<Spans, TokenSet> firstTokens = new HashMap<>();

	private @Nullable SpanIndex index;

	private long sizeInBytes;

	/**
	 * @param texts no span reaches from one of them into the next
	 */
	public QuotableText(List<String> texts) {
		this.texts = List.copyOf(texts);
	}

	Spans spansIn(Language language) {
		return spans.computeIfAbsent(language, (_) -> {
			Spans matching = index().matching(language);
			keep(matching.sizeInBytes());
			return matching;
		});
	}

	TokenSet firstTokensOf(Spans matching, TokenIndex tokens) {
		return firstTokens.computeIfAbsent(matching, (_) -> {
			TokenSet first = SpanWalk.firstTokens(matching, tokens);
			keep(first.sizeInBytes());
			return first;
		});
	}

	private SpanIndex index() {
		if (index == null) {
			index = new SpanIndex(texts);
			keep(index.sizeInBytes());
		}
		return index;
	}

	private void keep(long bytes) {
		WorkBudget.charge(bytes / BYTES_PER_STEP);
		sizeInBytes += bytes;
	}

	/** The memory of all that has been built so far. */
	long sizeInBytes() {
		return sizeInBytes;
	}

}

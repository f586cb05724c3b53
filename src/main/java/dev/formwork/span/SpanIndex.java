package dev.formwork.span;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

import dev.formwork.automaton.Alphabet;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;

import static dev.formwork.span.WordBoundaries.EDGE;

/**
 * A request's texts, with the places where a span may begin in the order of the text that
 * follows them: a sparse suffix array. It is built in linear time, and never changes.
 */
@Internal
public final class SpanIndex {

	/** For the time to sort, and for the arrays that sorting needs. */
	private static final int STEPS_PER_CHARACTER = 8;

	/** The texts' code points, each text followed by an edge. */
	final int[] text;

	final BitSet mayBegin = new BitSet();

	final BitSet mayEnd = new BitSet();

	/** The members of {@link #mayBegin}, sorted. */
	final int[] starts;

	public SpanIndex(List<String> texts) {
		WorkBudget.charge(STEPS_PER_CHARACTER * texts.stream().mapToLong((one) -> one.length() + 1L).sum());
		this.text = join(texts);
		// Sorting needs a last symbol that is below all others, and no negative one.
		int[] symbols = new int[text.length + 1];
		for (int i = 0, before = EDGE; i < text.length; before = text[i++]) {
			mayBegin.set(i, WordBoundaries.mayBegin(before, text[i]));
			mayEnd.set(i, WordBoundaries.mayEnd(before, text[i]));
			symbols[i] = text[i] - EDGE + 1;
		}
		this.starts = Arrays.stream(SuffixArray.of(symbols)).filter(mayBegin::get).toArray();
	}

	/** A lone surrogate is no character, so it divides its text as an edge does. */
	private static int[] join(List<String> texts) {
		int[] joined = new int[texts.stream().mapToInt((one) -> one.codePointCount(0, one.length()) + 1).sum()];
		int size = 0;
		for (String one : texts) {
			for (int c : one.codePoints().toArray()) {
				joined[size++] = Alphabet.isSurrogate(c) ? EDGE : c;
			}
			joined[size++] = EDGE;
		}
		return joined;
	}

	/** The spans that belong to a language, found in one pass over the texts. */
	public Spans matching(Language language) {
		return new SpanScan(this, language).run();
	}

	public long sizeInBytes() {
		return 4L * text.length + text.length / 4 + 4L * starts.length;
	}

}

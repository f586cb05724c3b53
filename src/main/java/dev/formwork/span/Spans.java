package dev.formwork.span;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The spans of some texts that belong to a language, as a trie that is never built. There
 * can be quadratically many, so only their starts are kept, in sorted order. A
 * {@link Prefix}, which is a node of the trie, is the range of the starts that it
 * follows. It leads to a span if the longest span from one of those starts reaches at
 * least as far. Safe for use by several threads.
 */
@Internal
public final class Spans {

	/** Greater than every character. */
	public static final int NO_CHARACTER = Integer.MAX_VALUE;

	private final int[] text;

	private final Language language;

	private final int[] starts;

	/** The lengths of the shortest and the longest span from each start. */
	private final int[] shortest;

	private final int[] longest;

	private final @Nullable Prefix root;

	/** Every ending asks for this, once for each value that is still to be written. */
	private final String shortestSpan;

	Spans(int[] text, Language language, int[] starts, int[] shortest, int[] longest) {
		this.text = text;
		this.language = language;
		this.starts = starts;
		this.shortest = shortest;
		this.longest = longest;
		this.root = (starts.length == 0) ? null : new Prefix(0, starts.length, 0, language.dfa().start());
		this.shortestSpan = (root == null) ? "" : root.findShortestRest();
	}

	/** The empty prefix, or null if there is no span. */
	public @Nullable Prefix root() {
		return root;
	}

	public boolean contains(String value) {
		Prefix prefix = root;
		for (int i = 0; i < value.length() && prefix != null; i += Character.charCount(value.codePointAt(i))) {
			prefix = prefix.next(value.codePointAt(i));
		}
		return prefix != null && prefix.isSpan();
	}

	/** Without the texts, which the {@link SpanIndex} counts. */
	public long sizeInBytes() {
		return 200 + 12L * starts.length + 2L * shortestSpan.length();
	}

	/** The beginning of at least one of the spans. */
	public final class Prefix {

		private final int from;

		private final int to;

		/** In code points. */
		private final int length;

		private final int state;

		private Prefix(int from, int to, int length, int state) {
			this.from = from;
			this.to = to;
			this.length = length;
			this.state = state;
		}

		/** The prefix with one more character, or null if no span begins so. */
		public @Nullable Prefix next(int codePoint) {
			int first = firstWithAtLeast(codePoint, from);
			int end = firstWithAtLeast(codePoint + 1, first);
			first = firstThatContinues(first, end);
			return (first == end) ? null : new Prefix(first, end, length + 1, language.dfa().next(state, codePoint));
		}

		/**
		 * The least character from {@code atLeast} up that may come next, or
		 * {@link #NO_CHARACTER}.
		 */
		public int nextCharacter(int atLeast) {
			int first = firstThatContinues(firstWithAtLeast(atLeast, from), to);
			return (first == to) ? NO_CHARACTER : following(first);
		}

		public boolean isSpan() {
			if (length == 0 || length < language.min() || !language.dfa().accepts(state)) {
				return false;
			}
			int last = text[starts[from] + length - 1];
			for (int i = from; i < to; i = firstWithAtLeast(following(i) + 1, i)) {
				if (WordBoundaries.mayEnd(last, following(i))) {
					return true;
				}
			}
			return false;
		}

		public String text() {
			WorkBudget.charge(length / 8);
			return new String(text, starts[from], length);
		}

		/** The fewest characters that make this a span; of several, the least. */
		public String shortestRest() {
			return (length == 0) ? shortestSpan : isSpan() ? "" : findShortestRest();
		}

		private String findShortestRest() {
			int best = from;
			int least = Integer.MAX_VALUE;
			int i = from;
			for (; i < to && least > length + 1; i++) {
				int end = (longest[i] <= length) ? least : (shortest[i] > length) ? shortest[i] : nextEnd(i, least);
				best = (end < least) ? i : best;
				least = Math.min(least, end);
			}
			WorkBudget.charge((i - from + least - length) / 8);
			return new String(text, starts[best] + length, least - length);
		}

		/** The length of this start's next span, or {@code limit} if that is less. */
		private int nextEnd(int i, int limit) {
			Dfa dfa = language.dfa();
			int start = starts[i];
			int end = length;
			int reached = state;
			do {
				reached = dfa.next(reached, text[start + end++]);
			}
			while (end < limit
					&& !(dfa.accepts(reached) && WordBoundaries.mayEnd(text[start + end - 1], text[start + end])));
			WorkBudget.charge((end - length) / 2);
			return end;
		}

		/** The character after the prefix at one start. It ascends within the range. */
		private int following(int i) {
			return text[starts[i] + length];
		}

		private int firstWithAtLeast(int codePoint, int low) {
			int high = to;
			while (low < high) {
				int middle = (low + high) >>> 1;
				if (following(middle) < codePoint) {
					low = middle + 1;
				}
				else {
					high = middle;
				}
			}
			return low;
		}

		private int firstThatContinues(int first, int end) {
			int i = first;
			while (i < end && longest[i] <= length) {
				i++;
			}
			if (i > first) {
				WorkBudget.charge((i - first) / 32);
			}
			return i;
		}

	}

}

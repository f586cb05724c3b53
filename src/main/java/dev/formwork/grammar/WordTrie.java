package dev.formwork.grammar;

import java.util.Arrays;
import java.util.Collection;
import java.util.stream.IntStream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.span.Spans;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * A node of an immutable trie over code points. A trie starts as a sorted array, in which
 * each node is a range, and grows nodes only where it is walked: an enum of any size
 * costs one sort.
 */
final class WordTrie {

	static final WordTrie EMPTY = of(new String[0]);

	/** Whether a word ends here. It is then the first of the range. */
	final boolean isWord;

	final int from;

	final int to;

	/** How many chars lead here. All words of the range share them. */
	final int offset;

	private final String[] words;

	/** Stands in for the array in a trie of spans, which are too many to list. */
	private final Spans.@Nullable Prefix spans;

	/** Threads may race to set this, and then set equal values. */
	private @Nullable Edges edges;

	private WordTrie(String[] words, int from, int to, int offset) {
		this.words = words;
		this.spans = null;
		this.from = from;
		this.to = to;
		this.offset = offset;
		this.isWord = from < to && words[from].length() == offset;
	}

	private WordTrie(boolean isWord, @Nullable Edges edges, Spans.@Nullable Prefix spans) {
		this.words = EMPTY.words;
		this.spans = spans;
		this.from = 0;
		this.to = 0;
		this.offset = 0;
		this.isWord = isWord;
		this.edges = edges;
	}

	/** The words that can be spelled, in code point order. */
	static String[] sorted(Collection<String> words) {
		String[] sorted = new String[words.size()];
		int size = 0;
		for (String word : words) {
			sorted[size] = word;
			size += JsonChars.canSpell(word) ? 1 : 0;
		}
		Arrays.sort(sorted, 0, size, WordTrie::compare);
		return Arrays.copyOf(sorted, size);
	}

	static WordTrie of(String[] sorted) {
		return new WordTrie(sorted, 0, sorted.length, 0);
	}

	/** As with {@link #with}, {@link #word} and {@link #indexOf} do not apply to it. */
	static WordTrie ofSpans(Spans.Prefix prefix) {
		return new WordTrie(prefix.isSpan(), null, prefix);
	}

	private static int compare(String a, String b) {
		for (int i = 0; i < Math.min(a.length(), b.length()); i++) {
			if (a.charAt(i) != b.charAt(i)) {
				return a.codePointAt(i) - b.codePointAt(i);
			}
		}
		return a.length() - b.length();
	}

	boolean isEmpty() {
		return !isWord && edges().labels.length == 0;
	}

	String word(int index) {
		return words[index];
	}

	/** The word's place in the sorted array, or a negative number. */
	int indexOf(String word) {
		return Arrays.binarySearch(words, word, WordTrie::compare);
	}

	@Nullable WordTrie child(int codePoint) {
		Edges all = edges();
		int found = Arrays.binarySearch(all.labels, codePoint);
		return (found < 0) ? null : all.children[found];
	}

	boolean contains(String word) {
		WordTrie node = this;
		for (int i = 0; i < word.length() && node != null; i += Character.charCount(word.codePointAt(i))) {
			node = node.child(word.codePointAt(i));
		}
		return node != null && node.isWord;
	}

	Edges edges() {
		Edges known = edges;
		if (known == null) {
			known = (spans == null) ? split() : split(spans);
			edges = known;
		}
		return known;
	}

	private Edges split() {
		int count = 0;
		for (int start = isWord ? from + 1 : from; start < to; start = endOfRun(start)) {
			count++;
		}
		int[] labels = new int[count];
		WordTrie[] children = new WordTrie[count];
		int start = isWord ? from + 1 : from;
		for (int i = 0; i < count; i++) {
			labels[i] = words[start].codePointAt(offset);
			children[i] = new WordTrie(words, start, endOfRun(start), offset + Character.charCount(labels[i]));
			start = children[i].to;
		}
		return new Edges(labels, children);
	}

	private static Edges split(Spans.Prefix prefix) {
		int[] labels = IntStream
			.iterate(prefix.nextCharacter(0), (c) -> c != Spans.NO_CHARACTER, (c) -> prefix.nextCharacter(c + 1))
			.toArray();
		WorkBudget.charge(30L * labels.length);
		return new Edges(labels,
				Arrays.stream(labels)
					.mapToObj((c) -> ofSpans(requireNonNull(prefix.next(c))))
					.toArray(WordTrie[]::new));
	}

	private int endOfRun(int start) {
		int label = words[start].codePointAt(offset);
		int low = start + 1;
		int high = to;
		while (low < high) {
			int middle = (low + high) >>> 1;
			if (words[middle].codePointAt(offset) == label) {
				low = middle + 1;
			}
			else {
				high = middle;
			}
		}
		return low;
	}

	/**
	 * A trie with one more word, which shares all nodes off that word's path. Its nodes
	 * are not ranges of a sorted array, so {@link #word} and {@link #indexOf} do not
	 * apply.
	 */
	WordTrie with(String word) {
		int[] codePoints = word.codePoints().toArray();
		WorkBudget.charge(10L * codePoints.length);
		WordTrie[] path = new WordTrie[codePoints.length + 1];
		path[0] = this;
		for (int i = 0; i < codePoints.length; i++) {
			WordTrie child = path[i].child(codePoints[i]);
			path[i + 1] = (child == null) ? EMPTY : child;
		}
		WordTrie node = new WordTrie(true, path[codePoints.length].edges(), null);
		for (int i = codePoints.length - 1; i >= 0; i--) {
			node = new WordTrie(path[i].isWord, path[i].edges().with(codePoints[i], node), null);
		}
		return node;
	}

	/** As {@link #with}, for each word of a sorted list. */
	WordTrie withAll(WordTrie listed) {
		WordTrie all = this;
		for (int i = 0; i < listed.to; i++) {
			all = all.with(listed.word(i));
		}
		return all;
	}

	static final class Edges {

		final int[] labels;

		final WordTrie[] children;

		private Edges(int[] labels, WordTrie[] children) {
			this.labels = labels;
			this.children = children;
		}

		/** The index of the first label that is not below this one. */
		int ceiling(int codePoint) {
			int found = Arrays.binarySearch(labels, codePoint);
			return (found < 0) ? -found - 1 : found;
		}

		private Edges with(int label, WordTrie child) {
			int at = ceiling(label);
			int added = (at < labels.length && labels[at] == label) ? 0 : 1;
			Edges more = new Edges(Arrays.copyOf(labels, labels.length + added),
					Arrays.copyOf(children, labels.length + added));
			System.arraycopy(labels, at, more.labels, at + added, labels.length - at);
			System.arraycopy(children, at, more.children, at + added, labels.length - at);
			more.labels[at] = label;
			more.children[at] = child;
			return more;
		}

	}

}

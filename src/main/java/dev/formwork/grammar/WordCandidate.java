package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * A string that is to become one of a list of words: an {@code enum}, or the names of an
 * object.
 *
 * @param node where the text so far has led in the trie of words
 * @param open the words that may still be chosen, by index; null for all
 */
record WordCandidate(WordTrie node, @Nullable BitSet open, int constraintId) implements StringCandidate {

	boolean leadsToOpenWord(WordTrie child) {
		return nextOpen(child.from) < child.to;
	}

	private int nextOpen(int from) {
		int next = (open == null) ? from : open.nextSetBit(from);
		return (next < 0) ? Integer.MAX_VALUE : next;
	}

	boolean endsAt(WordTrie at) {
		return at.isWord && (open == null || open.get(at.from));
	}

	WordCandidate at(WordTrie child) {
		return new WordCandidate(child, open, constraintId);
	}

	@Override
	public @Nullable StringCandidate next(int codePoint) {
		WordTrie child = node.child(codePoint);
		return (child != null && leadsToOpenWord(child)) ? at(child) : null;
	}

	@Override
	public boolean continuesWithin(int first, int last) {
		WordTrie.Edges edges = node.edges();
		for (int i = edges.ceiling(first); i < edges.labels.length && edges.labels[i] <= last; i++) {
			if (leadsToOpenWord(edges.children[i])) {
				return true;
			}
		}
		return false;
	}

	@Override
	public boolean canEnd() {
		return endsAt(node);
	}

	@Override
	public Remainder cheapestRemainder(StringContext context) {
		int best = context.cheapestWord(constraintId, node.from, node.to);
		long bestCost = (best < 0) ? Long.MAX_VALUE : costOf(best, context);
		for (int word = (best < 0) ? nextOpen(node.from) : node.to; word < node.to; word = nextOpen(word + 1)) {
			long cost = costOf(word, context);
			if (cost < bestCost) {
				best = word;
				bestCost = cost;
			}
		}
		return new Remainder(node.word(best).substring(node.offset), bestCost);
	}

	/**
	 * The text of {@link #cheapestRemainder}, without its cost, which can be slow to sum.
	 */
	String cheapestRest(StringContext context) {
		int known = context.cheapestWord(constraintId, node.from, node.to);
		return (known < 0) ? cheapestRemainder(context).text() : node.word(known).substring(node.offset);
	}

	private long costOf(int word, StringContext context) {
		WorkBudget.charge(1 + node.word(word).length() / 32);
		return Cost.sum(JsonChars.spelledLength(node.word(word), node.offset), context.costAfter(constraintId, word));
	}

	@Override
	public WordTrie listedWords() {
		return node;
	}

	/** The first few words that the string may become. */
	List<String> someWords(int most) {
		List<String> words = new ArrayList<>();
		for (int word = nextOpen(node.from); word < node.to && words.size() < most; word = nextOpen(word + 1)) {
			words.add(node.word(word));
		}
		return words;
	}

}

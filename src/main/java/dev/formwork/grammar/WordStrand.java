package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * A string that becomes one of a list of words.
 *
 * @param open the words that may still be chosen, by index; null for all
 */
record WordStrand(WordTrie node, @Nullable BitSet open, int owner) implements Strand {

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

	WordStrand at(WordTrie child) {
		return new WordStrand(child, open, owner);
	}

	@Override
	public @Nullable Strand next(int codePoint) {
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
	public Completion completion(StringEnd end) {
		int best = end.cheapestWord(owner, node.from, node.to);
		long bestCost = (best < 0) ? Long.MAX_VALUE : costOf(best, end);
		for (int word = (best < 0) ? nextOpen(node.from) : node.to; word < node.to; word = nextOpen(word + 1)) {
			long cost = costOf(word, end);
			if (cost < bestCost) {
				best = word;
				bestCost = cost;
			}
		}
		return new Completion(node.word(best).substring(node.offset), bestCost);
	}

	/** The text of the {@link #completion}, whose cost may take long to add up. */
	String cheapestRest(StringEnd end) {
		int known = end.cheapestWord(owner, node.from, node.to);
		return (known < 0) ? completion(end).text() : node.word(known).substring(node.offset);
	}

	private long costOf(int word, StringEnd end) {
		WorkBudget.charge(1 + node.word(word).length() / 32);
		return Cost.sum(JsonChars.spelledLength(node.word(word), node.offset), end.costAfter(owner, word));
	}

	@Override
	public WordTrie guide() {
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

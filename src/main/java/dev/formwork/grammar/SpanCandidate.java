package dev.formwork.grammar;

import java.util.ArrayDeque;
import java.util.Deque;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.span.Spans;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * A string that is to become a span of the request's text, other than some barred words.
 *
 * @param barred the barred words that begin with the text so far, if any
 * @param firstTokens while the string is empty, the tokens without a quote that may begin
 * it if nothing is barred
 */
record SpanCandidate(Spans.Prefix prefix, @Nullable WordTrie barred, @Nullable TokenSet firstTokens,
		int constraintId) implements StringCandidate {

	static @Nullable SpanCandidate start(Spans spans, WordTrie barred, @Nullable TokenSet firstTokens,
			int constraintId) {
		Spans.Prefix root = spans.root();
		return (root == null) ? null
				: new SpanCandidate(root, barred.isEmpty() ? null : barred, firstTokens, constraintId).ifAlive();
	}

	private @Nullable SpanCandidate ifAlive() {
		return (barred == null || search(false) != null) ? this : null;
	}

	@Override
	public @Nullable SpanCandidate next(int codePoint) {
		Spans.Prefix longer = prefix.next(codePoint);
		return (longer == null) ? null
				: new SpanCandidate(longer, (barred == null) ? null : barred.child(codePoint), null, constraintId)
					.ifAlive();
	}

	@Override
	public boolean continuesWithin(int first, int last) {
		for (int c = prefix.nextCharacter(first); c <= last; c = prefix.nextCharacter(c + 1)) {
			if (barred == null || next(c) != null) {
				return true;
			}
		}
		return false;
	}

	@Override
	public boolean canEnd() {
		return (barred == null || !barred.isWord) && prefix.isSpan();
	}

	@Override
	public Remainder cheapestRemainder(StringContext context) {
		String rest = shortestRest();
		return new Remainder(rest, Cost.sum(JsonChars.spelledLength(rest, 0), context.costAfter(constraintId, -1)));
	}

	String shortestRest() {
		if (barred == null) {
			return prefix.shortestRest();
		}
		Spans.Prefix exit = requireLive(search(true));
		return exit.text().substring(prefix.text().length()) + exit.shortestRest();
	}

	/**
	 * Follows the barred words breadth first, to a prefix that is a span and not barred,
	 * or that no barred word begins with. Null if there is none.
	 * @param forShortest whether to go on, for the prefix that leads to the shortest span
	 */
	private Spans.@Nullable Prefix search(boolean forShortest) {
		Spans.Prefix best = null;
		int least = Integer.MAX_VALUE;
		Deque<Visit> queue = new ArrayDeque<>();
		queue.add(new Visit(prefix, requireLive(barred), 0));
		while (!queue.isEmpty() && queue.element().depth() < least) {
			Visit visit = queue.remove();
			Spans.Prefix at = visit.prefix();
			if (!visit.barred().isWord && at.isSpan()) {
				return at;
			}
			int depth = visit.depth() + 1;
			for (int c = at.nextCharacter(0); c != Spans.NO_CHARACTER && depth < least; c = at.nextCharacter(c + 1)) {
				WorkBudget.charge(5);
				Spans.Prefix child = requireLive(at.next(c));
				WordTrie stillBarred = visit.barred().child(c);
				if (stillBarred != null) {
					queue.add(new Visit(child, stillBarred, depth));
				}
				else if (!forShortest) {
					return child;
				}
				else {
					int length = depth + (int) child.shortestRest().codePoints().count();
					best = (length < least) ? child : best;
					least = Math.min(least, length);
				}
			}
		}
		return best;
	}

	/** {@link SpanWalk} allows for the barred words itself. */
	@Override
	public @Nullable WordTrie listedWords() {
		return null;
	}

	private record Visit(Spans.Prefix prefix, WordTrie barred, int depth) {
	}

}

package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

import dev.formwork.automaton.Alphabet;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * The tokens below a trie node, divided by whether they stay inside a string, for one
 * state of one automaton.
 * <p>
 * For {@code ^[a-z]*$}, the token {@code ing} is <em>inside</em>, the token {@code s",}
 * is an <em>exit</em> with a comma left over, and {@code 42} is neither. What may follow
 * an exit depends on the schema, but the division does not, so {@link TokenIndex} caches
 * it for all schemas.
 * <p>
 * Lengths here count the characters that come after the node.
 */
final class StringTokens {

	/** The tokens that continue the string to their last byte. */
	final TokenSet inside;

	/** A maximum length of at least this rules out none of the tokens inside. */
	final int roomNeeded;

	/**
	 * Whether the string may end after every token inside, and may also go on for any
	 * length. Limits on length then rule out just the tokens that are too long.
	 */
	final boolean onlyLengthMatters;

	/** The nodes just after a closing quote, by the characters before it. */
	private final List<List<TokenNode>> exitsByLength;

	private final @Nullable TokenNode[] mergedExits;

	private StringTokens(Walk walk) {
		this.inside = walk.inside.build();
		this.roomNeeded = walk.roomNeeded;
		this.onlyLengthMatters = walk.onlyLengthMatters;
		this.exitsByLength = walk.exitsByLength;
		this.mergedExits = new TokenNode[exitsByLength.size() * exitsByLength.size()];
	}

	/**
	 * @param safeBytes by state of the automaton, filled in as they are needed
	 */
	static StringTokens of(TokenNode node, Language language, int state, int partial,
			AtomicReferenceArray<@Nullable List<SafeBytes>> safeBytes) {
		Walk walk = new Walk(language, safeBytes);
		walk.visit(node, state, partial, 0);
		return new StringTokens(walk);
	}

	/**
	 * The remainders of the tokens that close the string after {@code min} to {@code max}
	 * characters, merged.
	 */
	@Nullable TokenNode exits(int min, int max) {
		int last = Math.min(max, exitsByLength.size() - 1);
		if (min > last) {
			return null;
		}
		int range = min * exitsByLength.size() + last;
		TokenNode merged = mergedExits[range];
		if (merged == null) {
			List<TokenNode> exits = new ArrayList<>();
			exitsByLength.subList(min, last + 1).forEach(exits::addAll);
			merged = TokenNode.merge(exits, StringTokens::mayFollowString, true);
			mergedExits[range] = merged;
		}
		return merged;
	}

	private static boolean mayFollowString(int b) {
		return b == ':' || NumberState.endsNumber(b);
	}

	/** Includes an estimate for the merged nodes that walks will add under the exits. */
	int sizeInBytes() {
		return 200 + inside.sizeInBytes() + 200 * exitsByLength.stream().mapToInt(List::size).sum();
	}

	private static final class Walk {

		/**
		 * Below this many tokens, walking them is quicker than finding {@link SafeBytes}.
		 */
		private static final int WORTH_SKIPPING = 8;

		private final TokenSet.Builder inside = new TokenSet.Builder();

		private final List<List<TokenNode>> exitsByLength = new ArrayList<>();

		private final Language language;

		private final Dfa dfa;

		private final AtomicReferenceArray<@Nullable List<SafeBytes>> safeBytes;

		private final WorkBudget budget = WorkBudget.current();

		private int roomNeeded;

		private boolean onlyLengthMatters = true;

		Walk(Language language, AtomicReferenceArray<@Nullable List<SafeBytes>> safeBytes) {
			this.language = language;
			this.dfa = language.dfa();
			this.safeBytes = safeBytes;
		}

		void visit(TokenNode node, int state, int partial, int length) {
			TokenNode.Edges edges = node.edges();
			budget.spend(edges.labels.length);
			List<SafeBytes> safeSets = (partial == JsonChars.READY) ? safeBytes.get(state) : null;
			if (safeSets == null && partial == JsonChars.READY && node.size >= WORTH_SKIPPING) {
				safeSets = SafeBytes.from(dfa, state);
				safeBytes.set(state, safeSets);
			}
			for (int i = 0; i < edges.labels.length; i++) {
				int result = JsonChars.step(partial, edges.labels[i]);
				TokenNode child = edges.children[i];
				if (result == JsonChars.CLOSING_QUOTE) {
					addExit(child, state, length);
				}
				else if (JsonChars.isCodePoint(result)) {
					int target = dfa.next(state, result);
					if (target != Dfa.DEAD && !addsWholeSubtree(safeSets, child, length)
							&& reaches(target, length + 1)) {
						enter(child, target, JsonChars.READY, length + 1);
					}
				}
				else if (result != JsonChars.ERROR && !addsWholeSubtree(safeSets, child, length)
						&& continuesAfter(result, state, length)) {
					enter(child, state, result, length);
				}
			}
		}

		private void enter(TokenNode child, int state, int partial, int length) {
			inside.addOwn(child);
			if (!child.isLeaf()) {
				visit(child, state, partial, length);
			}
		}

		private boolean addsWholeSubtree(@Nullable List<SafeBytes> safeSets, TokenNode child, int length) {
			for (int i = 0; safeSets != null && i < safeSets.size(); i++) {
				SafeBytes safe = safeSets.get(i);
				int room = length + child.height + safe.mostNeeded();
				if (safe.covers(child) && room <= language.max() && (safe.loops() || length + 1 >= language.min())) {
					child.addAllTo(inside);
					roomNeeded = Math.max(roomNeeded, Math.max(room, language.min()));
					onlyLengthMatters &= safe.loops() && safe.mostNeeded() == 0;
					return true;
				}
			}
			return false;
		}

		/**
		 * Whether a string that has come to this state can be finished. If so, it updates
		 * {@code roomNeeded} and {@code onlyLengthMatters}.
		 */
		private boolean reaches(int state, int length) {
			int needed = language.stillNeeded(state, length);
			if (needed != Dfa.NEVER) {
				roomNeeded = Math.max(roomNeeded, length + needed);
				onlyLengthMatters = onlyLengthMatters && needed == 0 && SafeBytes.loops(dfa, state);
			}
			return needed != Dfa.NEVER;
		}

		private boolean continuesAfter(int partial, int state, int length) {
			return continuesWithin(JsonChars.first(partial), JsonChars.last(partial), state, length)
					|| (JsonChars.mayBeAnyAstral(partial)
							&& continuesWithin(JsonChars.FIRST_ASTRAL, Character.MAX_CODE_POINT, state, length));
		}

		private boolean continuesWithin(int first, int last, int state, int length) {
			Alphabet alphabet = dfa.alphabet();
			for (int i = alphabet.intervalOf(first); i < alphabet.intervals() && alphabet.first(i) <= last; i++) {
				if (reaches(dfa.nextBySymbol(state, alphabet.symbolAt(i)), length + 1)) {
					return true;
				}
			}
			return false;
		}

		private void addExit(TokenNode afterQuote, int state, int length) {
			boolean useful = afterQuote.hasOwnTokens();
			for (char label : afterQuote.edges().labels) {
				useful |= mayFollowString(label);
			}
			if (useful && dfa.accepts(state)) {
				while (exitsByLength.size() <= length) {
					exitsByLength.add(new ArrayList<>());
				}
				exitsByLength.get(length).add(afterQuote);
			}
		}

	}

}

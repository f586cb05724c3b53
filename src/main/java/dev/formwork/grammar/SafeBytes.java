package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.Alphabet;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.trie.TokenNode;

/**
 * A set of bytes such that any text made of them, up to some length, keeps an automaton
 * alive from a given state. A subtree of tokens that uses no other bytes is allowed
 * whole, without being walked. For {@code ^[a-z]+@}, that covers every subtree with only
 * lower-case letters. The three sets of bits are as in {@link TokenNode}.
 *
 * @param length the longest text for which this holds
 * @param mostNeeded the most characters that the string may still need after such a text
 * @param loops whether every state that such a text reaches has a transition to itself,
 * so that the string can be padded to any minimum length
 */
record SafeBytes(long lowBytes, long highBytes, long leadBytes, int length, int mostNeeded, boolean loops) {

	/** Few tokens are longer, and they can be walked. */
	private static final int MAX_LENGTH = 48;

	private static final int MAX_STATES = 128;

	boolean covers(TokenNode node) {
		return ((node.lowBytes & ~lowBytes) | (node.highBytes & ~highBytes) | (node.leadBytes & ~leadBytes)) == 0
				&& node.height <= length;
	}

	/**
	 * One or two sets for a state. The wider has every character that may come next. The
	 * narrower has those that lead to the commonest next state, and often holds for
	 * longer.
	 */
	static List<SafeBytes> from(Dfa dfa, int state) {
		Map<Integer, Integer> weights = new HashMap<>();
		for (int c = ' '; c < 0x7F; c++) {
			weights.merge(dfa.next(state, c), Character.isLowerCase(c) ? 4 : 1, Integer::sum);
		}
		weights.remove(Dfa.DEAD);
		int commonest = weights.entrySet()
			.stream()
			.max(Map.Entry.comparingByValue())
			.map(Map.Entry::getKey)
			.orElse(state);
		BitSet alive = new BitSet();
		BitSet common = new BitSet();
		for (int symbol = 0; symbol < dfa.alphabet().size(); symbol++) {
			alive.set(symbol, dfa.nextBySymbol(state, symbol) != Dfa.DEAD);
			common.set(symbol, dfa.nextBySymbol(state, symbol) == commonest);
		}
		return alive.equals(common) ? List.of(over(alive, dfa, state))
				: List.of(over(common, dfa, state), over(alive, dfa, state));
	}

	private static SafeBytes over(BitSet symbols, Dfa dfa, int start) {
		BitSet seen = new BitSet();
		List<Integer> frontier = List.of(start);
		int length = 0;
		for (; !frontier.isEmpty() && length < MAX_LENGTH && seen.cardinality() < MAX_STATES; length++) {
			WorkBudget.charge(1 + (long) frontier.size() * dfa.alphabet().size() / 8);
			BitSet reached = new BitSet();
			if (!stepAll(frontier, symbols, dfa, reached)) {
				break;
			}
			reached.andNot(seen);
			seen.or(reached);
			frontier = new ArrayList<>(reached.stream().boxed().toList());
		}
		long[] ascii = new long[2];
		for (int c = ' '; c < 0x80; c++) {
			ascii[c >> 6] |= (JsonChars.isPlain(c) && symbols.get(dfa.alphabet().symbolOf(c))) ? 1L << c : 0;
		}
		return new SafeBytes(ascii[0], ascii[1], leadBytesWithin(symbols, dfa.alphabet()),
				frontier.isEmpty() ? Integer.MAX_VALUE : length,
				seen.stream().map((state) -> dfa.shortest(state, 0)).max().orElse(0),
				seen.stream().allMatch((state) -> loops(dfa, state)));
	}

	private static boolean stepAll(List<Integer> states, BitSet symbols, Dfa dfa, BitSet reached) {
		for (int state : states) {
			for (int symbol = symbols.nextSetBit(0); symbol >= 0; symbol = symbols.nextSetBit(symbol + 1)) {
				if (dfa.nextBySymbol(state, symbol) == Dfa.DEAD) {
					return false;
				}
				reached.set(dfa.nextBySymbol(state, symbol));
			}
		}
		return true;
	}

	/** The lead bytes all of whose characters are among the symbols. */
	private static long leadBytesWithin(BitSet symbols, Alphabet alphabet) {
		long leads = ~TokenNode.MALFORMED;
		for (int i = alphabet.intervalOf(0x80); i < alphabet.intervals(); i++) {
			if (!symbols.get(alphabet.symbolAt(i))) {
				int first = JsonChars.leadByte(Math.max(0x80, alphabet.first(i)));
				leads &= ~((-1L << first) & (-1L >>> (0xFF - JsonChars.leadByte(alphabet.last(i)))));
			}
		}
		return leads;
	}

	static boolean loops(Dfa dfa, int state) {
		for (int symbol = 0; symbol < dfa.alphabet().size(); symbol++) {
			if (dfa.nextBySymbol(state, symbol) == state) {
				return true;
			}
		}
		return false;
	}

}

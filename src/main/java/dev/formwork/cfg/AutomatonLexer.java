package dev.formwork.cfg;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

import dev.formwork.automaton.Alphabet;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.trie.TokenBits;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Runs an automaton over code points on their UTF-8. Between characters, a state is the
 * automaton's. Inside one, it also holds the bits so far, and is alive only if some
 * character that begins so is. Equal automata share a lexer, and so its {@link Cut}s.
 */
final class AutomatonLexer implements Lexer, TokenIndex.CachedPart {

	private static final int NEVER = Dfa.NEVER;

	/** An ending takes the first of these that will do. */
	private static final String PLAINEST = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ \n_";

	/** By the bytes in a character: the first code point that needs so many. */
	private static final int[] FIRST_OF_LENGTH = { 0, 0, 0x80, 0x800, 0x10000, 0x110000 };

	/**
	 * Rows are made as tokens reach them, and few states of a large automaton are ever
	 * reached.
	 */
	private static final int ROWS_COUNTED = 200;

	private static final int STATE_BITS = 20;

	private static final int MISSING_SHIFT = STATE_BITS;

	private static final int LENGTH_SHIFT = MISSING_SHIFT + 2;

	private static final int BITS_SHIFT = LENGTH_SHIFT + 3;

	private final Key key;

	private final Dfa dfa;

	private final Alphabet alphabet;

	/** By symbol: its plainest member that the vocabulary can spell, or -1. */
	private final int[] members;

	/** The symbols that have such a member, the plainest first. */
	private final int[] symbols;

	private final int[] distances;

	private final int[] separators;

	private final AtomicReferenceArray<@Nullable Row> rows;

	private AutomatonLexer(Key key, TokenIndex index) {
		this.key = key;
		this.dfa = key.dfa();
		this.alphabet = this.dfa.alphabet();
		this.members = new int[this.alphabet.size()];
		this.symbols = chooseMembers(index);
		this.distances = measureDistances();
		this.separators = new int[this.dfa.states()];
		Arrays.setAll(this.separators,
				(state) -> !this.dfa.accepts(state) ? NO_SEPARATOR
						: key.separators()
							.chars()
							.filter((separator) -> next(state, separator) == DEAD)
							.findFirst()
							.orElse(NO_SEPARATOR));
		this.rows = new AtomicReferenceArray<>(this.dfa.states());
	}

	/**
	 * @param dfa one that accepts something
	 * @param separators the ignored characters that may end a match
	 */
	static AutomatonLexer of(Dfa dfa, String separators, TokenIndex index) {
		Key key = new Key(dfa, separators);
		return index.cached(key, AutomatonLexer.class, () -> new AutomatonLexer(key, index));
	}

	private int[] chooseMembers(TokenIndex index) {
		Arrays.fill(this.members, -1);
		IntStream.Builder order = IntStream.builder();
		IntConsumer offer = (point) -> {
			int symbol = this.alphabet.symbolOf(point);
			if (this.members[symbol] < 0 && !Alphabet.isSurrogate(point) && Spelling.hasToken(point, index)) {
				this.members[symbol] = point;
				order.add(symbol);
			}
		};
		PLAINEST.chars().forEach(offer);
		// The control characters come after the other ASCII.
		IntStream.range(0, 0x80).map((point) -> (point + ' ') % 0x80).forEach(offer);
		for (int interval = 0; interval < this.alphabet.intervals(); interval++) {
			// A vocabulary may lack a lead byte, and the next one begins 64 code points
			// on at the earliest.
			for (int point = Math.max(0x80, this.alphabet.first(interval)); point <= this.alphabet.last(interval)
					&& this.members[this.alphabet.symbolAt(interval)] < 0; point = (point | 0x3F) + 1) {
				offer.accept(point);
			}
		}
		return order.build().toArray();
	}

	/** States are numbered breadth first, so a backward sweep settles most of them. */
	private int[] measureDistances() {
		int[] distances = new int[this.dfa.states()];
		Arrays.setAll(distances, (state) -> this.dfa.accepts(state) ? 0 : NEVER);
		for (boolean changed = true; changed;) {
			changed = false;
			WorkBudget.charge((long) distances.length * this.symbols.length / 4);
			for (int state = distances.length - 1; state >= 0; state--) {
				for (int symbol : this.symbols) {
					int distance = distanceBy(state, symbol, distances);
					changed |= distance < distances[state];
					distances[state] = Math.min(distances[state], distance);
				}
			}
		}
		return distances;
	}

	private int distanceBy(int state, int symbol, int[] distances) {
		int target = this.dfa.nextBySymbol(state, symbol);
		return (target == Dfa.DEAD || distances[target] == NEVER) ? NEVER
				: Spelling.length(this.members[symbol]) + distances[target];
	}

	@Override
	public long next(long state, int b) {
		int from = automatonState(state);
		if (state == from) {
			if (b < 0x80) {
				return alive(this.dfa.next(from, b));
			}
			int length = Integer.numberOfLeadingZeros(~b << 24);
			return (length < 2 || length > 4) ? DEAD : inCharacter(from, length, length - 1, b & (0x7F >> length));
		}
		return ((b & 0xC0) != 0x80) ? DEAD
				: inCharacter(from, length(state), missing(state) - 1, bits(state) << 6 | (b & 0x3F));
	}

	private long alive(int state) {
		return (state == Dfa.DEAD || this.distances[state] == NEVER) ? DEAD : state;
	}

	private long inCharacter(int from, int length, int missing, int bits) {
		if (missing == 0) {
			return alive(this.dfa.next(from, bits));
		}
		long state = from | (long) missing << MISSING_SHIFT | (long) length << LENGTH_SHIFT | (long) bits << BITS_SHIFT;
		return (completion(state, false) >= 0) ? state : DEAD;
	}

	/**
	 * A code point that the open character can become, or -1.
	 * @param nearest whether it has to be one that is nearest to a match
	 */
	private int completion(long state, boolean nearest) {
		int last = lastCompletion(state);
		int best = -1;
		int least = NEVER;
		for (int point = firstCompletion(state); point <= last
				&& (nearest || best < 0); point = this.alphabet.last(this.alphabet.intervalOf(point)) + 1) {
			long target = alive(this.dfa.next(automatonState(state), point));
			if (target != DEAD && distance(target) < least) {
				best = point;
				least = distance(target);
			}
		}
		return best;
	}

	private static int firstCompletion(long state) {
		return Math.max(bits(state) << (6 * missing(state)), FIRST_OF_LENGTH[length(state)]);
	}

	private static int lastCompletion(long state) {
		int last = Math.min((bits(state) + 1) << (6 * missing(state)), FIRST_OF_LENGTH[length(state) + 1]) - 1;
		// The surrogates end the range of their lead byte, so this drops just them.
		return Alphabet.isSurrogate(last) ? Character.MIN_SURROGATE - 1 : last;
	}

	private static int automatonState(long state) {
		return (int) state & ((1 << STATE_BITS) - 1);
	}

	private static int missing(long state) {
		return (int) (state >> MISSING_SHIFT) & 3;
	}

	private static int length(long state) {
		return (int) (state >> LENGTH_SHIFT) & 7;
	}

	private static int bits(long state) {
		return (int) (state >> BITS_SHIFT);
	}

	@Override
	public boolean accepts(long state) {
		return missing(state) == 0 && this.dfa.accepts((int) state);
	}

	@Override
	public int distance(long state) {
		return (missing(state) == 0) ? this.distances[(int) state]
				: missing(state) + this.distances[this.dfa.next(automatonState(state), completion(state, true))];
	}

	@Override
	public int towardsMatch(long state) {
		if (missing(state) > 0) {
			return 0x80 | ((completion(state, true) >> (6 * (missing(state) - 1))) & 0x3F);
		}
		int symbol = Arrays.stream(this.symbols)
			.filter((one) -> distanceBy((int) state, one, this.distances) == distance(state))
			.findFirst()
			.orElseThrow();
		return Spelling.firstByte(this.members[symbol]);
	}

	@Override
	public boolean picksFreely(long state) {
		int picked = towardsMatch(state);
		return (picked >= 0x80 || Character.isLetterOrDigit(picked)) && IntStream.range(0, 0x100)
			.anyMatch((b) -> Character.toLowerCase(b) != Character.toLowerCase(picked) && next(state, b) != DEAD
					&& distance(next(state, b)) < distance(state));
	}

	@Override
	public int separator(long state) {
		return (missing(state) == 0) ? this.separators[(int) state] : NO_SEPARATOR;
	}

	/**
	 * The transitions of a state between characters, for a walk of the trie; null inside
	 * a character.
	 */
	@Nullable Row rowOf(long state) {
		if (missing(state) > 0) {
			return null;
		}
		Row row = this.rows.get((int) state);
		if (row == null) {
			row = makeRow(state);
			this.rows.set((int) state, row);
		}
		return row;
	}

	/**
	 * Whether any run of the letters a to z may come, as far as one step and a loop show.
	 */
	boolean takesAnyWord(long state) {
		return IntStream.rangeClosed('a', 'z')
			.mapToLong((letter) -> next(state, letter))
			.distinct()
			.allMatch((after) -> after != DEAD
					&& IntStream.rangeClosed('a', 'z').allMatch((letter) -> next(after, letter) == after));
	}

	private Row makeRow(long state) {
		long[] targets = new long[0x100];
		long[] loop = new long[4];
		for (int b = 0; b < 0x100; b++) {
			long next = next(state, b);
			targets[b] = next;
			if (next == state || (b >= 0x80 && next != DEAD && allCompletionsLoop(next))) {
				TokenBits.add(loop, b);
			}
		}
		return new Row(targets, loop[0], loop[1], loop[3]);
	}

	private boolean allCompletionsLoop(long open) {
		for (int point = firstCompletion(open); point <= lastCompletion(
				open); point = this.alphabet.last(this.alphabet.intervalOf(point)) + 1) {
			if (this.dfa.next(automatonState(open), point) != automatonState(open)) {
				return false;
			}
		}
		return true;
	}

	/**
	 * Stands for this lexer in the cache, even once an equal one has replaced it there.
	 */
	Object key() {
		return this.key;
	}

	@Override
	public int sizeInBytes() {
		return (int) this.dfa.sizeInBytes() + 16 * this.dfa.states() + 2100 * Math.min(this.dfa.states(), ROWS_COUNTED);
	}

	private record Key(Dfa dfa, String separators) {
	}

	/**
	 * The state after each byte, and the bytes that lead back to the same state, as
	 * {@link TokenNode} lists them.
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Row(long[] targets, long lowBytes, long highBytes, long leadBytes) {

		/**
		 * Whether every token at and below a node is known to leave this state as it is,
		 * or to stop inside a character that does.
		 */
		boolean loopsOn(TokenNode node) {
			return ((node.lowBytes & ~this.lowBytes) | (node.highBytes & ~this.highBytes)
					| (node.leadBytes & ~this.leadBytes)) == 0;
		}

	}

}

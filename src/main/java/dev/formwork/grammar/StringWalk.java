package dev.formwork.grammar;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a mask the tokens that start inside a string.
 * <p>
 * A {@link SpanCandidate} is left to {@link SpanWalk}. For a {@link WordCandidate}, it
 * walks the trie of words and the trie of tokens together. For a
 * {@link PatternCandidate}, it takes the cached {@link StringTokens}.
 * <p>
 * Those know only the automaton, and not the listed words: the ones that the pattern
 * bars, or that another candidate allows. Suppose that an object takes any key and
 * already has {@code id}. After {@code "i}, the cache allows the token {@code d":}, which
 * would repeat the key. So a last pass follows the listed words through the trie of
 * tokens, and corrects the few tokens that it meets.
 */
final class StringWalk {

	private StringWalk() {
	}

	static void collect(StringState state, TokenNode node, MaskWalk walk) {
		int patterns = 0;
		int spans = 0;
		boolean anyListed = false;
		for (StringCandidate candidate : state.candidates) {
			spans += (candidate instanceof SpanCandidate) ? 1 : 0;
			patterns += (candidate instanceof PatternCandidate) ? 1 : 0;
			anyListed |= candidate.listedWords() != null;
		}
		if (spans > 0) {
			collectWithSpans(state, spans, node, walk);
			return;
		}
		if ((patterns == 0) ? state.partial != JsonChars.READY : node.isSmall()) {
			walk.stepThrough(node, state);
			return;
		}
		if (patterns > 1) {
			collectPatternsTogether(state, node, walk);
		}
		int ways = (patterns == 0) ? state.candidates.length : 1;
		walk.fork(ways);
		for (StringCandidate candidate : state.candidates) {
			if (patterns == 1 && candidate instanceof PatternCandidate pattern) {
				collectPattern(state, pattern, null, node, walk);
			}
			else if (patterns == 0 && candidate instanceof WordCandidate words) {
				collectWords(state, words, words.node(), node, walk);
			}
		}
		walk.join(ways);
		if (patterns > 0 && anyListed) {
			correctForListedWords(state, node, walk);
		}
	}

	private static void collectWithSpans(StringState state, int spans, TokenNode node, MaskWalk walk) {
		boolean hasOthers = spans < state.candidates.length;
		int ways = spans + (hasOthers ? 1 : 0);
		walk.fork(ways);
		for (StringCandidate candidate : state.candidates) {
			if (candidate instanceof SpanCandidate span) {
				SpanWalk.collect(state, span, node, walk);
			}
		}
		if (hasOthers) {
			collect(state.withoutSpans(), node, walk);
		}
		walk.join(ways);
	}

	/**
	 * The branches of a union mostly have the same pattern, or none. Candidates that are
	 * in the same state share one walk.
	 */
	private static void collectPatternsTogether(StringState state, TokenNode node, MaskWalk walk) {
		Map<PatternCandidate, BitSet> constraintIds = new LinkedHashMap<>();
		for (StringCandidate candidate : state.candidates) {
			if (candidate instanceof PatternCandidate pattern) {
				PatternCandidate shared = new PatternCandidate(pattern.language(), pattern.state(), pattern.length(),
						null, 0);
				constraintIds.computeIfAbsent(shared, (_) -> new BitSet()).set(pattern.constraintId());
			}
		}
		walk.fork(constraintIds.size());
		constraintIds.forEach((pattern, sharing) -> collectPattern(state, pattern, sharing, node, walk));
		walk.join(constraintIds.size());
	}

	/**
	 * Walks the two tries together. It allocates a state only where plain ASCII ends: at
	 * an escape, a longer character or the closing quote.
	 */
	private static void collectWords(StringState state, WordCandidate candidate, WordTrie at, TokenNode node,
			MaskWalk walk) {
		WordTrie.Edges edges = at.edges();
		WorkBudget.charge(edges.labels.length);
		int lastLead = -1;
		for (int i = 0; i < edges.labels.length; i++) {
			int lead = JsonChars.leadByte(edges.labels[i]);
			boolean unescaped = lead >= 0x80 || JsonChars.isPlain(lead);
			TokenNode child = (unescaped && lead != lastLead && candidate.leadsToOpenWord(edges.children[i]))
					? node.child(lead) : null;
			if (child != null && lead >= 0x80) {
				lastLead = lead;
				walk.enter(child, state.withOnly(candidate.at(at)).step(lead));
			}
			else if (child != null) {
				walk.allowOwn(child);
				if (!child.isLeaf()) {
					collectWords(state, candidate, edges.children[i], child, walk);
				}
			}
		}
		TokenNode escape = (node.mayContain('\\') && edges.labels.length > 0) ? node.child('\\') : null;
		if (escape != null) {
			walk.enter(escape, state.withOnly(candidate.at(at)).step('\\'));
		}
		TokenNode quote = (node.mayContain('"') && candidate.endsAt(at)) ? node.child('"') : null;
		if (quote != null) {
			walk.enter(quote, state.context.after(candidate.constraintId(), at.word(at.from)));
		}
	}

	/**
	 * @param constraintIds those of all candidates that share this walk; null for just
	 * the candidate's own
	 */
	private static void collectPattern(StringState state, PatternCandidate candidate, @Nullable BitSet constraintIds,
			TokenNode node, MaskWalk walk) {
		WorkBudget.charge(10L + walk.index.maskWords() / 64);
		Language language = candidate.language();
		boolean free = language.dfa().acceptsAnything(candidate.state());
		Dfa dfa = free ? Dfa.ANYTHING : language.dfa();
		int from = free ? 0 : candidate.state();
		int min = (language.min() - candidate.length() <= dfa.shortest(from, 0)) ? 0
				: language.min() - candidate.length();
		int max = (language.max() == Dfa.NEVER) ? Dfa.NEVER : language.max() - candidate.length();

		StringTokens tokens = walk.index.stringTokens(node, dfa, from, state.partial, 0, Dfa.NEVER);
		TokenNode exits = tokens.exits(min, max);
		if (tokens.roomNeeded > max && tokens.onlyLengthMatters && node == walk.index.root
				&& state.partial == JsonChars.READY) {
			walk.allowShort(tokens.inside, max);
		}
		else {
			if (min > 0 && !tokens.onlyLengthMatters) {
				tokens = walk.index.stringTokens(node, dfa, from, state.partial, min, Dfa.NEVER);
			}
			walk.allow((tokens.roomNeeded <= max) ? tokens.inside
					: walk.index.stringTokens(node, dfa, from, state.partial, min, max).inside);
		}
		if (exits != null) {
			collectExits(state.context, candidate, constraintIds, exits, walk);
		}
	}

	/**
	 * Merged exits do not know the text before the quote. A token that depends on it is
	 * deferred: any token in a unique item, and one that reaches the object's next key.
	 */
	private static void collectExits(StringContext context, PatternCandidate candidate, @Nullable BitSet constraintIds,
			TokenNode exits, MaskWalk walk) {
		if (context.captures()) {
			exits.forEachToken(walk::defer);
			return;
		}
		walk.enter(exits, (constraintIds == null) ? context.after(candidate.constraintId(), null)
				: context.after(constraintIds, null));
		if (context.isKey()) {
			for (int token : tokensReachingNextKey(exits).ids) {
				walk.defer(token);
			}
		}
	}

	/**
	 * The tokens that go on through a colon and a comma, to a quote that may open a key.
	 */
	private static TokenSet tokensReachingNextKey(TokenNode exits) {
		TokenSet tokens = NodeCache.of(exits).reachingNextKey;
		if (tokens == null) {
			IntStream.Builder found = IntStream.builder();
			findAfter(exits, ":,\"", found);
			tokens = TokenSet.listing(found.build().toArray());
			NodeCache.of(exits).reachingNextKey = tokens;
		}
		return tokens;
	}

	private static void findAfter(TokenNode node, String punctuation, IntConsumer found) {
		if (punctuation.isEmpty()) {
			node.forEachToken(found);
			return;
		}
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			boolean matches = edges.labels[i] == punctuation.charAt(0);
			// Only whitespace may come between a key and its colon.
			if (matches || punctuation.charAt(0) != ':' || Bytes.isWhitespace(edges.labels[i])) {
				findAfter(edges.children[i], matches ? punctuation.substring(1) : punctuation, found);
			}
		}
	}

	private static void correctForListedWords(StringState state, TokenNode node, MaskWalk walk) {
		// Where any text may follow, the cache can be wrong only about a closing quote.
		boolean quotesOnly = false;
		for (StringCandidate candidate : state.candidates) {
			quotesOnly |= candidate instanceof PatternCandidate pattern && pattern.isUnrestricted();
		}
		if (state.partial != JsonChars.READY) {
			TokenNode.Edges edges = node.edges();
			for (int i = 0; i < edges.labels.length; i++) {
				if (JsonChars.step(state.partial, edges.labels[i]) != JsonChars.ERROR) {
					correct(state, edges.labels[i], edges.children[i], quotesOnly, walk);
				}
			}
			return;
		}
		// The bytes that continue a listed word, in the three sets of a TokenNode.
		long low = 0;
		long high = 0;
		long leads = 0;
		for (StringCandidate candidate : state.candidates) {
			WordTrie listedWords = candidate.listedWords();
			for (int label : ((listedWords == null) ? WordTrie.EMPTY : listedWords).edges().labels) {
				low |= (label < 64 && label != '"') ? 1L << label : 0;
				high |= ((label >= 64 && label < 128) ? 1L << label : 0) | 1L << ('\\' - 64);
				leads |= (label >= 128) ? 1L << JsonChars.leadByte(label) : 0;
			}
			low |= (listedWords != null && listedWords.isWord) ? 1L << '"' : 0;
		}
		correctEach(low & node.lowBytes, 0, state, node, quotesOnly, walk);
		correctEach(high & node.highBytes, 64, state, node, quotesOnly, walk);
		correctEach(leads & node.leadBytes, 0xC0, state, node, quotesOnly, walk);
	}

	private static void correctEach(long bytes, int first, StringState state, TokenNode node, boolean quotesOnly,
			MaskWalk walk) {
		for (long rest = bytes; rest != 0; rest &= rest - 1) {
			int b = first + Long.numberOfTrailingZeros(rest);
			correct(state, b, node.child(b), quotesOnly, walk);
		}
	}

	private static void correct(StringState state, int b, @Nullable TokenNode child, boolean quotesOnly,
			MaskWalk walk) {
		if (child == null || (quotesOnly && !child.mayContain('"'))) {
			return;
		}
		ParseState next = state.step(b);
		if (next instanceof StringState inside) {
			walk.allowOwn(child);
			if (!child.isLeaf() && hasListedWords(inside)) {
				correctForListedWords(inside, child, walk);
			}
		}
		else {
			walk.retract(child);
			walk.enter(child, next);
		}
	}

	private static boolean hasListedWords(StringState state) {
		for (StringCandidate candidate : state.candidates) {
			if (candidate.listedWords() != null) {
				return true;
			}
		}
		return false;
	}

}

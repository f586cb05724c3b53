package dev.formwork.grammar;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * The part of a mask that starts inside a string. A pattern strand takes it from cached
 * splits, which know nothing of the words that it bars or that other strands offer; the
 * few tokens that follow such a word are then put right, one by one.
 */
final class StringWalk {

	private StringWalk() {
	}

	static void collect(StringState state, TokenNode node, MaskWalk walk) {
		int patterns = 0;
		boolean anyListed = false;
		for (StringCandidate candidate : state.candidates) {
			patterns += (candidate instanceof PatternCandidate) ? 1 : 0;
			anyListed |= candidate.listedWords() != null;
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

	/**
	 * The branches of a union mostly agree on their free text, and then share one walk.
	 */
	private static void collectPatternsTogether(StringState state, TokenNode node, MaskWalk walk) {
		Map<PatternCandidate, BitSet> constraintIds = new LinkedHashMap<>();
		for (StringCandidate candidate : state.candidates) {
			if (candidate instanceof PatternCandidate pattern) {
				constraintIds
					.computeIfAbsent(new PatternCandidate(pattern.language(), pattern.state(), pattern.length(), null, 0),
							(_) -> new BitSet())
					.set(pattern.constraintId());
			}
		}
		walk.fork(constraintIds.size());
		constraintIds.forEach((pattern, sharing) -> collectPattern(state, pattern, sharing, node, walk));
		walk.join(constraintIds.size());
	}

	/** Walks the two tries together, and makes a state only where plain ASCII ends. */
	private static void collectWords(StringState state, WordCandidate candidate, WordTrie at, TokenNode node, MaskWalk walk) {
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
		TokenNode escape = (node.mayHaveBackslash() && edges.labels.length > 0) ? node.child('\\') : null;
		if (escape != null) {
			walk.enter(escape, state.withOnly(candidate.at(at)).step('\\'));
		}
		TokenNode quote = (node.mayHaveQuote() && candidate.endsAt(at)) ? node.child('"') : null;
		if (quote != null) {
			walk.enter(quote, state.context.after(candidate.constraintId(), at.word(at.from)));
		}
	}

	/**
	 * @param constraintIds those that the strand stands for, if not just its own
	 */
	private static void collectPattern(StringState state, PatternCandidate candidate, @Nullable BitSet constraintIds, TokenNode node,
			MaskWalk walk) {
		WorkBudget.charge(10L + walk.index.maskWords() / 64);
		Language language = candidate.language();
		boolean free = language.dfa().acceptsAnything(candidate.state());
		Dfa dfa = free ? Dfa.ANYTHING : language.dfa();
		int from = free ? 0 : candidate.state();
		int min = (language.min() - candidate.length() <= dfa.shortest(from, 0)) ? 0 : language.min() - candidate.length();
		int max = (language.max() == Dfa.NEVER) ? Dfa.NEVER : language.max() - candidate.length();

		StringTokens tokens = walk.index.stringTokens(node, dfa, from, state.partial, 0, Dfa.NEVER);
		TokenNode exits = tokens.exits(min, max);
		if (tokens.roomNeeded > max && tokens.onlyLengthMatters && node == walk.index.root && state.partial == JsonChars.READY) {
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
	 * Exits have forgotten the text before the quote, so tokens that it bears on are
	 * replayed.
	 */
	private static void collectExits(StringContext context, PatternCandidate candidate, @Nullable BitSet constraintIds, TokenNode exits,
			MaskWalk walk) {
		if (context.captures()) {
			exits.forEachToken(walk::defer);
			return;
		}
		walk.enter(exits, (constraintIds == null) ? context.after(candidate.constraintId(), null) : context.after(constraintIds, null));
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
		TokenSet tokens = exits.memo().reachingNextKey;
		if (tokens == null) {
			IntStream.Builder found = IntStream.builder();
			findAfter(exits, ":,\"", found);
			tokens = TokenSet.listing(found.build().toArray());
			exits.memo().reachingNextKey = tokens;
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
			if (matches || punctuation.charAt(0) != ':' || Spacing.isWhitespace(edges.labels[i])) {
				findAfter(edges.children[i], matches ? punctuation.substring(1) : punctuation, found);
			}
		}
	}

	private static void correctForListedWords(StringState state, TokenNode node, MaskWalk walk) {
		// Where any text may follow, the splits can be wrong only about closing it.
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
		// ASCII bytes that a guide goes on with, and the lead bytes from 0xC0 up.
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
		if (child == null || (quotesOnly && !child.mayHaveQuote())) {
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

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
		boolean guided = false;
		for (Strand strand : state.strands) {
			patterns += (strand instanceof PatternStrand) ? 1 : 0;
			guided |= strand.guide() != null;
		}
		if ((patterns == 0) ? state.partial != JsonChars.READY : node.isSmall()) {
			walk.stepThrough(node, state);
			return;
		}
		if (patterns > 1) {
			collectPatternsTogether(state, node, walk);
		}
		int ways = (patterns == 0) ? state.strands.length : 1;
		walk.fork(ways);
		for (Strand strand : state.strands) {
			if (patterns == 1 && strand instanceof PatternStrand pattern) {
				collectPattern(state, pattern, null, node, walk);
			}
			else if (patterns == 0 && strand instanceof WordStrand words) {
				collectWords(state, words, words.node(), node, walk);
			}
		}
		walk.join(ways);
		if (patterns > 0 && guided) {
			correctAlongGuides(state, node, walk);
		}
	}

	/**
	 * The branches of a union mostly agree on their free text, and then share one walk.
	 */
	private static void collectPatternsTogether(StringState state, TokenNode node, MaskWalk walk) {
		Map<PatternStrand, BitSet> owners = new LinkedHashMap<>();
		for (Strand strand : state.strands) {
			if (strand instanceof PatternStrand pattern) {
				owners
					.computeIfAbsent(new PatternStrand(pattern.language(), pattern.state(), pattern.length(), null, 0),
							(_) -> new BitSet())
					.set(pattern.owner());
			}
		}
		walk.fork(owners.size());
		owners.forEach((pattern, sharing) -> collectPattern(state, pattern, sharing, node, walk));
		walk.join(owners.size());
	}

	/** Walks the two tries together, and makes a state only where plain ASCII ends. */
	private static void collectWords(StringState state, WordStrand strand, WordTrie at, TokenNode node, MaskWalk walk) {
		WordTrie.Edges edges = at.edges();
		WorkBudget.charge(edges.labels.length);
		int lastLead = -1;
		for (int i = 0; i < edges.labels.length; i++) {
			int lead = JsonChars.leadByte(edges.labels[i]);
			boolean unescaped = lead >= 0x80 || JsonChars.isPlain(lead);
			TokenNode child = (unescaped && lead != lastLead && strand.leadsToOpenWord(edges.children[i]))
					? node.child(lead) : null;
			if (child != null && lead >= 0x80) {
				lastLead = lead;
				walk.enter(child, state.withOnly(strand.at(at)).step(lead));
			}
			else if (child != null) {
				walk.allowOwn(child);
				if (!child.isLeaf()) {
					collectWords(state, strand, edges.children[i], child, walk);
				}
			}
		}
		TokenNode escape = (node.mayHaveBackslash() && edges.labels.length > 0) ? node.child('\\') : null;
		if (escape != null) {
			walk.enter(escape, state.withOnly(strand.at(at)).step('\\'));
		}
		TokenNode quote = (node.mayHaveQuote() && strand.endsAt(at)) ? node.child('"') : null;
		if (quote != null) {
			walk.enter(quote, state.end.after(strand.owner(), at.word(at.from)));
		}
	}

	/**
	 * @param owners those that the strand stands for, if not just its own
	 */
	private static void collectPattern(StringState state, PatternStrand strand, @Nullable BitSet owners, TokenNode node,
			MaskWalk walk) {
		WorkBudget.charge(10L + walk.index.maskWords() / 64);
		Language language = strand.language();
		boolean free = language.dfa().acceptsAnything(strand.state());
		Dfa dfa = free ? Dfa.ANYTHING : language.dfa();
		int from = free ? 0 : strand.state();
		int min = (language.min() - strand.length() <= dfa.shortest(from, 0)) ? 0 : language.min() - strand.length();
		int max = (language.max() == Dfa.NEVER) ? Dfa.NEVER : language.max() - strand.length();

		StringSplit split = walk.index.stringSplit(node, dfa, from, state.partial, 0, Dfa.NEVER);
		TokenNode exits = split.exits(min, max);
		if (split.roomNeeded > max && split.isLoose && node == walk.index.root && state.partial == JsonChars.READY) {
			walk.allowShort(split.inside, max);
		}
		else {
			if (min > 0 && !split.isLoose) {
				split = walk.index.stringSplit(node, dfa, from, state.partial, min, Dfa.NEVER);
			}
			walk.allow((split.roomNeeded <= max) ? split.inside
					: walk.index.stringSplit(node, dfa, from, state.partial, min, max).inside);
		}
		if (exits != null) {
			collectExits(state.end, strand, owners, exits, walk);
		}
	}

	/**
	 * Exits have forgotten the text before the quote, so tokens that it bears on are
	 * replayed.
	 */
	private static void collectExits(StringEnd end, PatternStrand strand, @Nullable BitSet owners, TokenNode exits,
			MaskWalk walk) {
		if (end.captures()) {
			exits.forEachToken(walk::replay);
			return;
		}
		walk.enter(exits, (owners == null) ? end.after(strand.owner(), null) : end.after(owners, null));
		if (end.isKey()) {
			for (int token : tokensReachingNextKey(exits).ids) {
				walk.replay(token);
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

	private static void findAfter(TokenNode node, String marks, IntConsumer found) {
		if (marks.isEmpty()) {
			node.forEachToken(found);
			return;
		}
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			boolean isMark = edges.labels[i] == marks.charAt(0);
			// Only whitespace may come between a key and its colon.
			if (isMark || marks.charAt(0) != ':' || Spacing.isWhitespace(edges.labels[i])) {
				findAfter(edges.children[i], isMark ? marks.substring(1) : marks, found);
			}
		}
	}

	private static void correctAlongGuides(StringState state, TokenNode node, MaskWalk walk) {
		// Where any text may follow, the splits can be wrong only about closing it.
		boolean quotesOnly = false;
		for (Strand strand : state.strands) {
			quotesOnly |= strand instanceof PatternStrand pattern && pattern.isUnrestricted();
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
		for (Strand strand : state.strands) {
			WordTrie guide = strand.guide();
			for (int label : ((guide == null) ? WordTrie.EMPTY : guide).edges().labels) {
				low |= (label < 64 && label != '"') ? 1L << label : 0;
				high |= ((label >= 64 && label < 128) ? 1L << label : 0) | 1L << ('\\' - 64);
				leads |= (label >= 128) ? 1L << JsonChars.leadByte(label) : 0;
			}
			low |= (guide != null && guide.isWord) ? 1L << '"' : 0;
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
		State next = state.step(b);
		if (next instanceof StringState inside) {
			walk.allowOwn(child);
			if (!child.isLeaf() && isGuided(inside)) {
				correctAlongGuides(inside, child, walk);
			}
		}
		else {
			walk.withdraw(child);
			walk.enter(child, next);
		}
	}

	private static boolean isGuided(StringState state) {
		for (Strand strand : state.strands) {
			if (strand.guide() != null) {
				return true;
			}
		}
		return false;
	}

}

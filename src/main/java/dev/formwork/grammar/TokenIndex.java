package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.NumberRule.ViablePrefix;
import dev.formwork.support.Internal;
import dev.formwork.text.Vocabulary;
import dev.formwork.trie.TokenBits;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * A vocabulary as a trie, with a cache of the parts of masks that have been computed so
 * far. The cache is keyed by automata and ranges of numbers, never by schemas, so a new
 * schema finds most of what it needs already here. Safe for use by several threads.
 */
public final class TokenIndex {

	private static final long DEFAULT_CACHE_BYTES = 128L << 20;

	/** Enough for about 200 states of patterns that allow letters. */
	private static final long STEPS_TO_PREPARE = 2_000_000;

	/** What a state counts for even if it is cached, or allows few tokens. */
	private static final long STEPS_PER_STATE = 2_000;

	final Vocabulary vocabulary;

	final TokenNode root;

	final int[] endTokens;

	final int[] tokensWithBackslash;

	/** For each text token, its place in the order of their bytes. */
	final int[] ranks;

	/**
	 * By length: the tokens of at most so many characters. A character that a token only
	 * starts counts as one.
	 */
	private final long[][] tokensUpTo;

	private final Cache<Object, Object> lexemeTokens;

	private final Cache<Dfa, AtomicReferenceArray<@Nullable List<SafeBytes>>> safeBytes = Caffeine.newBuilder()
		.executor(Runnable::run)
		.weakKeys()
		.build();

	public TokenIndex(Vocabulary vocabulary) {
		this(vocabulary, DEFAULT_CACHE_BYTES);
	}

	/**
	 * Indexes a vocabulary, with so many bytes for cached parts of masks.
	 * @throws IllegalArgumentException if the vocabulary cannot spell every JSON text
	 */
	public TokenIndex(Vocabulary vocabulary, long cacheBytes) {
		this.vocabulary = vocabulary;
		this.root = TokenNode.trieOf(vocabulary.size(), vocabulary::bytes);
		this.endTokens = vocabulary.endTokens();
		this.tokensWithBackslash = Arrays.stream(root.ids).filter(this::hasBackslash).toArray();
		this.ranks = new int[vocabulary.size()];
		for (int rank = 0; rank < root.ids.length; rank++) {
			ranks[root.ids[rank]] = rank;
		}
		requireSingleBytes(' ', '~');
		requireSingleBytes(0x80, 0xBF);
		this.tokensUpTo = byLength();
		this.lexemeTokens = Caffeine.newBuilder()
			.executor(Runnable::run)
			.maximumWeight(cacheBytes)
			.weigher(TokenIndex::sizeInBytes)
			.build();
	}

	private boolean hasBackslash(int token) {
		return new String(vocabulary.bytes(token), StandardCharsets.ISO_8859_1).contains("\\");
	}

	/**
	 * The matcher guarantees only that some byte may come next. A mask is never empty
	 * because each such byte also has a token of its own.
	 */
	private void requireSingleBytes(int first, int last) {
		for (int b = first; b <= last; b++) {
			TokenNode node = root.child(b);
			if (node == null || !node.hasOwnTokens()) {
				throw new IllegalArgumentException(
						"The vocabulary has no token for the byte 0x%02X, so it cannot spell every JSON text"
							.formatted(b));
			}
		}
	}

	private long[][] byLength() {
		long[][] masks = new long[root.height][maskWords()];
		root.forEachToken((token) -> {
			int length = 0;
			int partial = JsonChars.READY;
			for (byte b : vocabulary.bytes(token)) {
				length += (partial == JsonChars.READY) ? 1 : 0;
				int result = JsonChars.step(partial, b & 0xFF);
				partial = (result < 0 || JsonChars.isCodePoint(result)) ? JsonChars.READY : result;
			}
			TokenBits.add(masks[length], token);
		});
		for (int length = 1; length < masks.length; length++) {
			TokenBits.addAll(masks[length], masks[length - 1]);
		}
		return masks;
	}

	/** The least length of an array for {@link Matcher#fillMask}. */
	public int maskWords() {
		return TokenBits.wordsFor(vocabulary.size());
	}

	/** The root of the trie of the text tokens. */
	@Internal
	public TokenNode trie() {
		return root;
	}

	@Internal
	public Vocabulary vocabulary() {
		return vocabulary;
	}

	/**
	 * Finds or makes a part of masks for another kind of grammar.
	 * @param key of a class that stands for one type of part
	 */
	@Internal
	public <T extends CachedPart> T cached(Object key, Class<T> type, Supplier<T> maker) {
		T part = type.cast(lexemeTokens.getIfPresent(key));
		if (part == null) {
			part = maker.get();
			lexemeTokens.put(key, part);
		}
		return part;
	}

	/** The estimated size of the cached parts of masks. */
	public long cachedBytes() {
		lexemeTokens.cleanUp();
		return lexemeTokens.policy().eviction().orElseThrow().weightedSize().orElseThrow();
	}

	/** Forgets what depends on a pattern or on a range of numbers. */
	@Internal
	public void clearCache() {
		lexemeTokens.invalidateAll();
		safeBytes.invalidateAll();
	}

	/**
	 * Fills the cache for all the automata's first states, then their second, and so on.
	 */
	void prepare(List<Dfa> patterns) {
		int most = patterns.stream().mapToInt(Dfa::states).max().orElse(0);
		try {
			new WorkBudget(STEPS_TO_PREPARE).run(() -> {
				IntStream.range(0, most).forEach((state) -> patterns.forEach((dfa) -> prepare(dfa, state)));
				return most;
			});
		}
		catch (WorkBudget.ExhaustedException _) {
			// The other states are worked out when a document reaches them.
		}
	}

	private void prepare(Dfa dfa, int state) {
		WorkBudget.charge(1);
		if (state < dfa.states() && !dfa.acceptsAnything(state)) {
			WorkBudget.charge(STEPS_PER_STATE);
			stringTokens(root, dfa, state, JsonChars.READY, 0, Dfa.NEVER).exits(0, Dfa.NEVER);
		}
	}

	long[] tokensUpTo(int length) {
		return tokensUpTo[Math.min(length, tokensUpTo.length - 1)];
	}

	StringTokens stringTokens(TokenNode node, Dfa dfa, int state, int partial, int min, int max) {
		boolean freeText = dfa.equals(Dfa.ANYTHING) && partial == JsonChars.READY && min == 0 && max == Dfa.NEVER;
		StringKey key = freeText ? null : new StringKey(node, dfa, state, partial, min, max);
		StringTokens tokens = (key == null) ? NodeCache.of(node).freeText
				: (StringTokens) lexemeTokens.getIfPresent(key);
		if (tokens == null) {
			tokens = StringTokens.of(node, new Language(dfa, min, max), state, partial,
					safeBytes.get(dfa, (_) -> new AtomicReferenceArray<>(dfa.states())));
			if (key == null) {
				NodeCache.of(node).freeText = tokens;
			}
			else {
				lexemeTokens.put(key, tokens);
			}
		}
		return tokens;
	}

	NumberTokens numberTokens(TokenNode node, ViablePrefix prefix) {
		NumberKey key = new NumberKey(node, prefix);
		NumberTokens tokens = (NumberTokens) lexemeTokens.getIfPresent(key);
		if (tokens == null) {
			tokens = NumberTokens.of(node, prefix);
			lexemeTokens.put(key, tokens);
		}
		return tokens;
	}

	/**
	 * A key keeps its automaton or its number rule alive, so each entry is charged a
	 * share of that.
	 */
	private static int sizeInBytes(Object key, Object tokens) {
		if (tokens instanceof CachedPart part) {
			return part.sizeInBytes();
		}
		if (key instanceof StringKey string) {
			return ((StringTokens) tokens).sizeInBytes() + (int) (string.dfa().sizeInBytes() / 4);
		}
		return 600 + ((NumberTokens) tokens).inside().sizeInBytes() + ((NumberKey) key).prefix().rule().sizeInBytes();
	}

	/** What {@link #cached} keeps. */
	@Internal
	public interface CachedPart {

		/** An estimate of the memory that it and its key keep alive. */
		int sizeInBytes();

	}

	private record StringKey(TokenNode node, Dfa dfa, int state, int partial, int min, int max) {
	}

	private record NumberKey(TokenNode node, ViablePrefix prefix) {
	}

}

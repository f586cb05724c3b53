package dev.formwork.constraint.reply;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import dev.formwork.grammar.Ending;
import dev.formwork.grammar.EndingPart;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.OpenContainer;
import dev.formwork.grammar.TokenMask;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

/**
 * Follows arguments whose tool has yet to be named, with a matcher for each tool that
 * they still fit. Whatever one tool allows may come next. Questions about the ending and
 * the place go to the tool whose ending is shortest.
 */
final class CandidateTools implements Matcher {

	private final int vocabularySize;

	private final int tokensForName;

	private List<Candidate> candidates;

	/**
	 * @param tokensForName the most that naming one of the tools takes
	 */
	CandidateTools(List<Candidate> candidates, int vocabularySize, int tokensForName) {
		this.candidates = candidates;
		this.vocabularySize = vocabularySize;
		this.tokensForName = tokensForName;
	}

	List<String> names() {
		return this.candidates.stream().map(Candidate::name).toList();
	}

	int tokensForName() {
		return this.tokensForName;
	}

	private Stream<Matcher> matchers() {
		return this.candidates.stream().map(Candidate::matcher);
	}

	private Matcher nearestToEnd() {
		return matchers().min(Comparator.comparingInt(Matcher::endingLength)).orElseThrow();
	}

	@Override
	public TokenMask mask() {
		long[] words = new long[TokenBits.wordsFor(this.vocabularySize)];
		fillMask(words);
		return new TokenMask(words);
	}

	@Override
	public void fillMask(long[] words) {
		unite(words, Matcher::fillMask);
	}

	@Override
	public void dropNeedlessEscapes(long[] words) {
		long[] kept = new long[words.length];
		unite(kept, (matcher, own) -> {
			matcher.fillMask(own);
			matcher.dropNeedlessEscapes(own);
		});
		TokenBits.retainAll(words, kept);
	}

	private void unite(long[] words, BiConsumer<Matcher, long[]> fill) {
		long[] own = new long[words.length];
		Arrays.fill(words, 0);
		for (Candidate candidate : this.candidates) {
			fill.accept(candidate.matcher(), own);
			TokenBits.addAll(words, own);
		}
	}

	@Override
	public boolean advance(int token) {
		return keepThoseThat((matcher) -> matcher.advance(token));
	}

	@Override
	public boolean advance(byte[] bytes) {
		return keepThoseThat((matcher) -> matcher.advance(bytes));
	}

	/** A matcher that refuses stays put, so if all of them do, nothing has changed. */
	private boolean keepThoseThat(Predicate<Matcher> advances) {
		List<Candidate> kept = this.candidates.stream().filter((one) -> advances.test(one.matcher())).toList();
		if (!kept.isEmpty()) {
			this.candidates = kept;
		}
		return !kept.isEmpty();
	}

	@Override
	public boolean canEnd() {
		return matchers().anyMatch(Matcher::canEnd);
	}

	@Override
	public boolean isFinished() {
		return matchers().allMatch(Matcher::isFinished);
	}

	@Override
	public byte[] forcedBytes() {
		return matchers().map(Matcher::forcedBytes).reduce((one, other) -> {
			int parting = Arrays.mismatch(one, other);
			return (parting < 0) ? one : Arrays.copyOf(one, parting);
		}).orElseThrow();
	}

	@Override
	public int endingLength() {
		return nearestToEnd().endingLength();
	}

	@Override
	public Ending ending() {
		return nearestToEnd().ending();
	}

	@Override
	public EndingPart endingInParts() {
		return nearestToEnd().endingInParts();
	}

	@Override
	public @Nullable Cap reachedCap() {
		return this.candidates.getFirst().matcher().reachedCap();
	}

	@Override
	public boolean needsExponent() {
		return matchers().allMatch(Matcher::needsExponent);
	}

	@Override
	public boolean isInGrammarText() {
		return matchers().anyMatch(Matcher::isInGrammarText);
	}

	@Override
	public String pointer() {
		return nearestToEnd().pointer();
	}

	@Override
	public List<OpenContainer> openContainers() {
		return nearestToEnd().openContainers();
	}

	@Override
	public List<String> schemaPointers() {
		return nearestToEnd().schemaPointers();
	}

	@Override
	public String expected() {
		return nearestToEnd().expected();
	}

	@Override
	public CandidateTools copy() {
		return new CandidateTools(
				this.candidates.stream().map((one) -> new Candidate(one.name(), one.matcher().copy())).toList(),
				this.vocabularySize, this.tokensForName);
	}

	record Candidate(String name, Matcher matcher) {
	}

}

package dev.formwork.grammar;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.NumberRule.ViablePrefix;
import dev.formwork.schema.JsonValues;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** Inside a number, which ends only when a byte comes that cannot be part of it. */
final class NumberState extends ParseState implements OpenValue {

	private final ValueStart valueStart;

	private final List<NumberCandidate> candidates;

	/** The characters so far, if they are captured. */
	private final @Nullable PersistentList<Integer> text;

	private NumberState(ValueStart valueStart, List<NumberCandidate> candidates,
			@Nullable PersistentList<Integer> text) {
		this.valueStart = valueStart;
		this.candidates = candidates;
		this.text = text;
	}

	static NumberState open(ValueStart valueStart, List<NumberCandidate> candidates) {
		return new NumberState(valueStart, candidates, valueStart.captures() ? PersistentList.empty() : null);
	}

	static boolean endsNumber(int b) {
		return b == ',' || b == ']' || b == '}' || Bytes.isWhitespace(b);
	}

	@Override
	@Nullable ParseState step(int b) {
		if (endsNumber(b)) {
			ParseState after = ended();
			return (after == null) ? null : after.step(b);
		}
		WorkBudget.charge(candidates.size());
		List<NumberCandidate> alive = new ArrayList<>(candidates.size());
		for (NumberCandidate candidate : candidates) {
			ViablePrefix next = candidate.prefix().next(b);
			if (next != null) {
				alive.add(new NumberCandidate(next, candidate.constraintId()));
			}
		}
		return alive.isEmpty() ? null : new NumberState(valueStart, alive, (text == null) ? null : text.plus(b));
	}

	/** The state after the number if it ends here, or null if it cannot. */
	@Nullable ParseState ended() {
		BitSet satisfied = new BitSet();
		for (NumberCandidate candidate : candidates) {
			if (candidate.prefix().canEnd()) {
				satisfied.set(candidate.constraintId());
			}
		}
		return satisfied.isEmpty() ? null : valueStart.afterValue(satisfied,
				(text == null) ? null : JsonValues.number(new BigDecimal(PersistentList.text(text))));
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		if (text != null || node.isSmall()) {
			walk.stepThrough(node, this);
			return;
		}
		walk.fork(candidates.size());
		for (NumberCandidate candidate : candidates) {
			WorkBudget.charge(10);
			NumberTokens tokens = walk.index.numberTokens(node, candidate.prefix());
			walk.allow(tokens.inside());
			if (tokens.exits() != null) {
				valueStart.afterValue(candidate.constraintId(), null).collect(tokens.exits(), walk);
			}
		}
		walk.join(candidates.size());
		ParseState after = ended();
		if (after != null) {
			after.collect(node, walk);
		}
	}

	/** Empty if the number is best ended here. */
	@Override
	byte[] nextEndingBytes() {
		return candidates.stream()
			.min(Comparator.comparingLong(this::costOf))
			.orElseThrow()
			.prefix()
			.shortestRest()
			.getBytes(StandardCharsets.US_ASCII);
	}

	private long costOf(NumberCandidate candidate) {
		return Cost.sum(candidate.prefix().shortestRest().length(), valueStart.costAfter(candidate.constraintId()));
	}

	@Override
	public long cost() {
		return candidates.stream().mapToLong(this::costOf).min().orElseThrow();
	}

	@Override
	public boolean leavesAChoice() {
		return candidates.stream().map((candidate) -> candidate.prefix().rule()).distinct().count() > 1
				|| !candidates.getFirst().prefix().rule().hasOneValue();
	}

	@Override
	boolean canEnd() {
		return valueStart.isRoot() && ended() != null;
	}

	@Override
	Matcher.@Nullable Cap reachedCap() {
		return candidates.stream().allMatch((candidate) -> candidate.prefix().isAtCap()) ? Matcher.Cap.DIGITS : null;
	}

	boolean needsExponent() {
		return candidates.stream().allMatch((candidate) -> candidate.prefix().needsExponent());
	}

	@Override
	ValueStart valueStart() {
		return valueStart;
	}

	@Override
	String expected() {
		List<String> options = new ArrayList<>();
		List<String> digits = "0123456789".chars()
			.filter((b) -> step(b) != null)
			.mapToObj(Character::toString)
			.toList();
		if (!digits.isEmpty()) {
			options.add((digits.size() == 10) ? "a digit" : "a digit (" + String.join("", digits) + ")");
		}
		"-+.e".chars().filter((b) -> step(b) != null).mapToObj(Character::toString).forEach(options::add);
		ParseState after = ended();
		if (after != null) {
			options.add(after.expected());
		}
		return Phrases.either(options);
	}

	/** One way in which the number may turn out. */
	record NumberCandidate(ViablePrefix prefix, int constraintId) {
	}

}

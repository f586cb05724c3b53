package dev.formwork.grammar;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.NumberRule.Reading;
import dev.formwork.schema.JsonValues;
import org.jspecify.annotations.Nullable;

/** Inside a number, which ends only when a byte comes that cannot be part of it. */
final class NumberState extends State implements OpenValue {

	private final Slot slot;

	private final List<Candidate> candidates;

	/** The characters so far, if they are captured. */
	private final @Nullable Chain<Integer> text;

	private NumberState(Slot slot, List<Candidate> candidates, @Nullable Chain<Integer> text) {
		this.slot = slot;
		this.candidates = candidates;
		this.text = text;
	}

	static NumberState open(Slot slot, List<Candidate> candidates) {
		return new NumberState(slot, candidates, slot.captures() ? Chain.empty() : null);
	}

	static boolean endsNumber(int b) {
		return b == ',' || b == ']' || b == '}' || Spacing.isWhitespace(b);
	}

	@Override
	@Nullable State step(int b) {
		if (endsNumber(b)) {
			State after = ended();
			return (after == null) ? null : after.step(b);
		}
		WorkBudget.charge(candidates.size());
		List<Candidate> alive = new ArrayList<>(candidates.size());
		for (Candidate candidate : candidates) {
			Reading next = candidate.reading().next(b);
			if (next != null) {
				alive.add(new Candidate(next, candidate.owner()));
			}
		}
		return alive.isEmpty() ? null : new NumberState(slot, alive, (text == null) ? null : text.plus(b));
	}

	/** The state after the number if it ends here, or null if it cannot. */
	@Nullable State ended() {
		BitSet met = new BitSet();
		for (Candidate candidate : candidates) {
			if (candidate.reading().canEnd()) {
				met.set(candidate.owner());
			}
		}
		return met.isEmpty() ? null
				: slot.afterValue(met, (text == null) ? null : JsonValues.number(new BigDecimal(Chain.text(text))));
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		if (text != null || node.isSmall()) {
			walk.stepThrough(node, this);
			return;
		}
		walk.fork(candidates.size());
		for (Candidate candidate : candidates) {
			WorkBudget.charge(10);
			NumberSplit split = walk.index.numberSplit(node, candidate.reading());
			walk.allow(split.inside());
			if (split.exits() != null) {
				slot.afterValue(candidate.owner(), null).collect(split.exits(), walk);
			}
		}
		walk.join(candidates.size());
		State after = ended();
		if (after != null) {
			after.collect(node, walk);
		}
	}

	/** Empty if the number is best ended here. */
	@Override
	byte[] towardsEnd() {
		return candidates.stream()
			.min(Comparator.comparingLong(this::costOf))
			.orElseThrow()
			.reading()
			.shortestRest()
			.getBytes(StandardCharsets.US_ASCII);
	}

	private long costOf(Candidate candidate) {
		return Cost.sum(candidate.reading().shortestRest().length(), slot.costAfter(candidate.owner()));
	}

	@Override
	public long cost() {
		return candidates.stream().mapToLong(this::costOf).min().orElseThrow();
	}

	@Override
	public boolean leavesAChoice() {
		return candidates.stream().map((candidate) -> candidate.reading().rule()).distinct().count() > 1
				|| !candidates.getFirst().reading().rule().hasOneValue();
	}

	@Override
	boolean canEnd() {
		return slot.isRoot() && ended() != null;
	}

	@Override
	Matcher.@Nullable Cap reachedCap() {
		return candidates.stream().allMatch((candidate) -> candidate.reading().isAtCap()) ? Matcher.Cap.DIGITS : null;
	}

	boolean needsExponent() {
		return candidates.stream().allMatch((candidate) -> candidate.reading().needsExponent());
	}

	@Override
	Slot slot() {
		return slot;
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
		State after = ended();
		if (after != null) {
			options.add(after.expected());
		}
		return Phrases.either(options);
	}

	/** One way in which the number may turn out. */
	record Candidate(Reading reading, int owner) {
	}

}

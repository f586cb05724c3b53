package dev.formwork.grammar;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.ContainerCandidate.MemberStep;
import dev.formwork.grammar.NumberState.NumberCandidate;
import dev.formwork.schema.JsonValues;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Where a value is about to start: at the root, in an array, or after a colon.
 * <p>
 * Each candidate of the enclosing container has a {@link ValueConstraint} for this value.
 * Equal constraints are merged, and a constraint's index is its <em>id</em>. The value's
 * first byte starts candidates for every constraint that allows its type, each carrying
 * that id. When the value ends, the ids that have survived select the container's
 * candidates that go on.
 * <p>
 * Take a union of two objects whose {@code kind} is "cat" in one and "dog" in the other.
 * After the colon there are two constraints. The text {@code "cat"} satisfies only number
 * 0, so only the first object remains.
 */
final class ValueStart extends Boundary implements StringContext {

	private static final String OPENINGS = "\"{[tfn";

	/** The digits and the minus sign, as bits. */
	private static final long NUMBER_OPENINGS = 0x3FFL << '0' | 1L << '-';

	final Spacing spacing;

	final @Nullable ContainerState parent;

	final @Nullable String key;

	private final List<MemberStep> steps;

	/** For each step, the id of its constraint. */
	private final int[] constraintIds;

	private final List<ValueConstraint> constraints;

	/** Whether the value must be kept, because it is part of a unique item. */
	private final boolean captures;

	// Cached, since the masks of the last few tokens before a value all open it. An
	// opened container is not cached: through it, the root would keep every state of the
	// document alive.
	private @Nullable StringState openedString;

	private @Nullable NumberState openedNumber;

	private @Nullable ParseState @Nullable [] afterConstraint;

	/** Cached, since many tokens of one mask end the value in the same way. */
	private @Nullable EndedValue lastEnded;

	private long @Nullable [] costs;

	private ValueStart(Spacing spacing, ValueConstraint constraint, boolean captures) {
		this.spacing = spacing;
		this.parent = null;
		this.key = null;
		this.steps = List.of();
		this.constraintIds = new int[0];
		this.constraints = List.of(constraint);
		this.captures = captures;
	}

	/**
	 * @param key null in an array, and for a key whose text does not matter
	 */
	ValueStart(ContainerState parent, @Nullable String key, List<MemberStep> steps) {
		this.spacing = parent.valueStart.spacing;
		this.parent = parent;
		this.key = key;
		this.steps = steps;
		this.constraintIds = new int[steps.size()];
		this.constraints = (steps.size() == 1) ? List.of(steps.getFirst().constraint())
				: distinctConstraints(steps, constraintIds);
		boolean compared = parent.valueStart.captures;
		for (int i = 0; i < steps.size(); i++) {
			compared |= steps.get(i).candidate().hasUniqueItems();
		}
		this.captures = compared;
	}

	static ValueStart root(Spacing spacing, ValueConstraint constraint, boolean captures) {
		return new ValueStart(spacing, constraint, captures);
	}

	private static List<ValueConstraint> distinctConstraints(List<MemberStep> steps, int[] constraintIds) {
		Map<ValueConstraint, Integer> numbers = new HashMap<>();
		List<ValueConstraint> constraints = new ArrayList<>();
		for (int i = 0; i < constraintIds.length; i++) {
			constraintIds[i] = numbers.computeIfAbsent(steps.get(i).constraint(), (constraint) -> {
				constraints.add(constraint);
				return constraints.size() - 1;
			});
		}
		return constraints;
	}

	boolean isRoot() {
		return parent == null;
	}

	@Override
	int maxRun() {
		return isRoot() ? 0 : spacing.maxRun();
	}

	@Override
	@Nullable ParseState stepNonWhitespace(int b) {
		return switch (b) {
			case '"' -> openString();
			case '[', '{' -> openContainer(b == '[');
			case 't', 'f', 'n' -> LiteralState.open(this, constraints, b);
			default -> {
				NumberState number = (b == '-' || Bytes.isDigit(b)) ? openNumber() : null;
				yield (number == null) ? null : number.step(b);
			}
		};
	}

	private @Nullable StringState openString() {
		if (openedString != null) {
			return openedString;
		}
		List<StringCandidate> candidates = new ArrayList<>(2);
		for (int id = 0; id < constraints.size(); id++) {
			constraints.get(id).addStrings(id, candidates);
		}
		openedString = candidates.isEmpty() ? null : StringState.open(this, candidates);
		return openedString;
	}

	private @Nullable NumberState openNumber() {
		if (openedNumber != null) {
			return openedNumber;
		}
		List<NumberCandidate> candidates = new ArrayList<>(2);
		for (int id = 0; id < constraints.size(); id++) {
			constraints.get(id).addNumbers(id, candidates);
		}
		openedNumber = candidates.isEmpty() ? null : NumberState.open(this, candidates);
		return openedNumber;
	}

	private @Nullable ContainerState openContainer(boolean array) {
		List<ContainerCandidate> candidates = new ArrayList<>(2);
		for (int id = 0; id < constraints.size(); id++) {
			constraints.get(id).addContainers(array, id, candidates);
		}
		return candidates.isEmpty() ? null : new ContainerState(this, array, candidates);
	}

	@Override
	void collectAfterWhitespace(TokenNode node, MaskWalk walk) {
		boolean literals = false;
		boolean strings = false;
		boolean numbers = false;
		boolean arrays = false;
		boolean objects = false;
		for (int i = 0; i < constraints.size(); i++) {
			ValueRule rule = constraints.get(i).rule();
			literals |= rule.literals != 0;
			strings |= rule.strings.length > 0;
			numbers |= rule.numbers.length > 0;
			arrays |= rule.arrays.length > 0;
			objects |= rule.objects.length > 0;
		}
		for (int i = 0; i < OPENINGS.length(); i++) {
			if ((i == 0) ? strings : (i == 1) ? objects : (i == 2) ? arrays : literals) {
				walk.follow(node, OPENINGS.charAt(i), this);
			}
		}
		NumberState number = (numbers && node.mayContainAny(NUMBER_OPENINGS)) ? openNumber() : null;
		if (number != null) {
			number.collect(node, walk);
		}
	}

	/** The state after a value that satisfies the constraints with these ids. */
	ParseState afterValue(BitSet satisfied, @Nullable Object value) {
		if (!captures && satisfied.cardinality() == 1) {
			return afterValue(satisfied.nextSetBit(0), null);
		}
		Object captured = captures ? value : null;
		EndedValue last = lastEnded;
		if (last == null || !last.satisfied().equals(satisfied) || !Objects.equals(last.value(), captured)) {
			last = new EndedValue(satisfied, captured, resume(satisfied, captured));
			lastEnded = last;
		}
		return last.after();
	}

	/** The state after a value that satisfies just this constraint. */
	ParseState afterValue(int id, @Nullable Object value) {
		@Nullable ParseState[] known = afterConstraint;
		ParseState after = (known == null) ? null : known[id];
		if (after == null) {
			BitSet satisfied = new BitSet();
			satisfied.set(id);
			after = resume(satisfied, value);
			if (!captures) {
				known = (known == null) ? new ParseState[constraints.size()] : known;
				known[id] = after;
				afterConstraint = known;
			}
		}
		return after;
	}

	private ParseState resume(BitSet satisfied, @Nullable Object value) {
		Object captured = captures ? value : null;
		if (parent == null) {
			return new DocumentEnd(captured);
		}
		WorkBudget.charge(2L * steps.size());
		List<ContainerCandidate> candidates = new ArrayList<>(steps.size());
		for (int i = 0; i < constraintIds.length; i++) {
			if (satisfied.get(constraintIds[i])) {
				candidates.add(steps.get(i).candidate().after(steps.get(i).move(), key, captured));
			}
		}
		return parent.withMember(candidates, key, captured);
	}

	/**
	 * The cost of what follows a value that satisfies this constraint. It may leave out a
	 * part that is the same for all the constraints.
	 */
	long costAfter(int id) {
		if (parent == null || constraints.size() == 1) {
			return 0;
		}
		// Outermost first, since a document may nest deeper than the call stack.
		Deque<ValueStart> unknown = new ArrayDeque<>();
		for (ValueStart at = this; at.parent != null && at.constraints.size() > 1
				&& at.costs == null; at = at.parent.valueStart) {
			unknown.push(at);
		}
		unknown.forEach(ValueStart::computeCosts);
		return requireLive(costs)[id];
	}

	private void computeCosts() {
		long[] least = new long[constraints.size()];
		Arrays.fill(least, Cost.NEVER);
		for (int i = 0; i < constraintIds.length; i++) {
			MemberStep step = steps.get(i);
			least[constraintIds[i]] = Math.min(least[constraintIds[i]], Cost.sum(step.move().next().cost(),
					requireLive(parent).valueStart.costAfter(step.candidate().constraintId())));
		}
		costs = least;
	}

	@Override
	byte[] nextEndingBytes() {
		int best = 0;
		long least = Long.MAX_VALUE;
		for (int id = 0; id < constraints.size(); id++) {
			if (!constraints.get(id).barred().isEmpty()) {
				return cheapestOpeningByTrial();
			}
			long cost = Cost.sum(constraints.get(id).rule().cost, costAfter(id));
			best = (cost < least) ? id : best;
			least = Math.min(least, cost);
		}
		return Bytes.of(constraints.get(best).rule().opening);
	}

	private byte[] cheapestOpeningByTrial() {
		NumberState number = openNumber();
		byte[] best = (number == null) ? null : Bytes.of(number.nextEndingBytes()[0]);
		long least = (number == null) ? Long.MAX_VALUE : number.cost();
		for (int i = 0; i < OPENINGS.length(); i++) {
			if (stepNonWhitespace(OPENINGS.charAt(i)) instanceof OpenValue value && 1 + value.cost() < least) {
				best = Bytes.of(OPENINGS.charAt(i));
				least = 1 + value.cost();
			}
		}
		return requireLive(best);
	}

	/** The first bytes of the kinds of value that may come; "0" stands for numbers. */
	private String openings() {
		StringBuilder openings = new StringBuilder((openNumber() == null) ? "" : "0");
		OPENINGS.chars().filter((b) -> stepNonWhitespace(b) != null).forEach(openings::appendCodePoint);
		return openings.toString();
	}

	/**
	 * Whether more than one value could come here.
	 * @param opened the state after the first byte of one of them
	 */
	boolean offersAChoice(ParseState opened) {
		return ((OpenValue) ((opened instanceof NumberState) ? requireLive(openNumber()) : opened)).leavesAChoice()
				|| openings().length() > 1;
	}

	@Override
	String expected() {
		return Phrases.either(kinds());
	}

	List<String> kinds() {
		return openings().chars().mapToObj((b) -> switch (b) {
			case '0' -> requireLive(openNumber()).expected();
			case '"' -> requireLive(openString()).describeValue();
			case '{' -> "an object";
			case '[' -> "an array";
			default -> LiteralState.spelling(b);
		}).toList();
	}

	@Override
	ValueStart valueStart() {
		return this;
	}

	@Override
	public ParseState beforeQuote() {
		return this;
	}

	List<ValueRule> rules() {
		return constraints.stream().map(ValueConstraint::rule).toList();
	}

	String path() {
		Deque<String> path = new ArrayDeque<>();
		for (ValueStart at = this; at.parent != null; at = at.parent.valueStart) {
			path.push((at.key == null) ? "/" + at.parent.count() : JsonValues.pointer("", at.key));
			WorkBudget.charge(path.element().length());
		}
		return String.join("", path);
	}

	@Override
	public boolean isKey() {
		return false;
	}

	@Override
	public boolean captures() {
		return captures;
	}

	@Override
	public ParseState after(BitSet satisfied, @Nullable String text) {
		return afterValue(satisfied, text);
	}

	@Override
	public ParseState after(int id, @Nullable String text) {
		return afterValue(id, text);
	}

	@Override
	public long costAfter(int id, int word) {
		return costAfter(id);
	}

	@Override
	public int cheapestWord(int id, int from, int to) {
		return -1;
	}

	private record EndedValue(BitSet satisfied, @Nullable Object value, ParseState after) {
	}

}

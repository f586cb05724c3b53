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
import dev.formwork.grammar.Branch.Step;
import dev.formwork.schema.JsonValues;
import org.jspecify.annotations.Nullable;

/**
 * Where a value is about to start. The live branches of the container each have a wish
 * for it; a wish's index is the <em>owner</em> of the strands and branches that try to
 * meet it.
 */
final class Slot extends Boundary implements StringEnd {

	private static final String OPENINGS = "\"{[tfn";

	final Spacing spacing;

	final @Nullable Container parent;

	final @Nullable String key;

	private final List<Step> steps;

	/** For each step, the index of its wish. */
	private final int[] owners;

	private final List<Wish> wishes;

	private final boolean captures;

	// The masks of the few tokens before a value all look into it. An opened container is
	// not kept: through it, the root would hold on to every state of the document.
	private @Nullable StringState openedString;

	private @Nullable NumberState openedNumber;

	private @Nullable State @Nullable [] afterOwner;

	/** Many tokens of a mask end the value in the same way. */
	private @Nullable Outcome lastOutcome;

	private long @Nullable [] costs;

	private Slot(Spacing spacing, Wish wish, boolean captures) {
		this.spacing = spacing;
		this.parent = null;
		this.key = null;
		this.steps = List.of();
		this.owners = new int[0];
		this.wishes = List.of(wish);
		this.captures = captures;
	}

	/**
	 * @param key null in an array, and for a key whose text does not matter
	 */
	Slot(Container parent, @Nullable String key, List<Step> steps) {
		this.spacing = parent.slot.spacing;
		this.parent = parent;
		this.key = key;
		this.steps = steps;
		this.owners = new int[steps.size()];
		this.wishes = (steps.size() == 1) ? List.of(steps.getFirst().wish()) : numberWishes(steps, owners);
		boolean compared = parent.slot.captures;
		for (int i = 0; i < steps.size(); i++) {
			compared |= steps.get(i).branch().hasUniqueItems();
		}
		this.captures = compared;
	}

	static Slot root(Spacing spacing, Wish wish, boolean captures) {
		return new Slot(spacing, wish, captures);
	}

	private static List<Wish> numberWishes(List<Step> steps, int[] owners) {
		Map<Wish, Integer> numbers = new HashMap<>();
		List<Wish> wishes = new ArrayList<>();
		for (int i = 0; i < owners.length; i++) {
			owners[i] = numbers.computeIfAbsent(steps.get(i).wish(), (wish) -> {
				wishes.add(wish);
				return wishes.size() - 1;
			});
		}
		return wishes;
	}

	boolean isRoot() {
		return parent == null;
	}

	@Override
	int maxRun() {
		return isRoot() ? 0 : spacing.maxRun();
	}

	@Override
	@Nullable State mark(int b) {
		return switch (b) {
			case '"' -> openString();
			case '[', '{' -> openContainer(b == '[');
			case 't', 'f', 'n' -> LiteralState.open(this, wishes, b);
			default -> {
				NumberState number = (b == '-' || Numeral.isDigit(b)) ? openNumber() : null;
				yield (number == null) ? null : number.step(b);
			}
		};
	}

	private @Nullable StringState openString() {
		if (openedString != null) {
			return openedString;
		}
		List<Strand> strands = new ArrayList<>(2);
		for (int owner = 0; owner < wishes.size(); owner++) {
			wishes.get(owner).addStrings(owner, strands);
		}
		openedString = strands.isEmpty() ? null : StringState.open(this, strands);
		return openedString;
	}

	private @Nullable NumberState openNumber() {
		if (openedNumber != null) {
			return openedNumber;
		}
		List<NumberState.Candidate> candidates = new ArrayList<>(2);
		for (int owner = 0; owner < wishes.size(); owner++) {
			wishes.get(owner).addNumbers(owner, candidates);
		}
		openedNumber = candidates.isEmpty() ? null : NumberState.open(this, candidates);
		return openedNumber;
	}

	private @Nullable Container openContainer(boolean array) {
		List<Branch> branches = new ArrayList<>(2);
		for (int owner = 0; owner < wishes.size(); owner++) {
			wishes.get(owner).addContainers(array, owner, branches);
		}
		return branches.isEmpty() ? null : new Container(this, array, branches, Chain.empty());
	}

	@Override
	void collectMarks(TokenNode node, MaskWalk walk) {
		boolean literals = false;
		boolean strings = false;
		boolean numbers = false;
		boolean arrays = false;
		boolean objects = false;
		for (int i = 0; i < wishes.size(); i++) {
			ValueRule rule = wishes.get(i).rule();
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
		NumberState number = (numbers && node.mayHaveNumber()) ? openNumber() : null;
		if (number != null) {
			number.collect(node, walk);
		}
	}

	/** The state after a value that meets these wishes. */
	State afterValue(BitSet met, @Nullable Object value) {
		if (!captures && met.cardinality() == 1) {
			return afterValue(met.nextSetBit(0), null);
		}
		Object captured = captures ? value : null;
		Outcome last = lastOutcome;
		if (last == null || !last.met().equals(met) || !Objects.equals(last.value(), captured)) {
			last = new Outcome(met, captured, resume(met, captured));
			lastOutcome = last;
		}
		return last.after();
	}

	/** The state after a value that meets this wish. */
	State afterValue(int owner, @Nullable Object value) {
		@Nullable State[] known = afterOwner;
		State after = (known == null) ? null : known[owner];
		if (after == null) {
			BitSet met = new BitSet();
			met.set(owner);
			after = resume(met, value);
			if (!captures) {
				known = (known == null) ? new State[wishes.size()] : known;
				known[owner] = after;
				afterOwner = known;
			}
		}
		return after;
	}

	private State resume(BitSet met, @Nullable Object value) {
		Object captured = captures ? value : null;
		if (parent == null) {
			return new Done(captured);
		}
		WorkBudget.charge(2L * steps.size());
		List<Branch> branches = new ArrayList<>(steps.size());
		for (int i = 0; i < owners.length; i++) {
			if (met.get(owners[i])) {
				branches.add(steps.get(i).branch().after(steps.get(i).move(), key, captured));
			}
		}
		return parent.withMember(branches, key, captured);
	}

	/** The cost of what follows a value that meets this wish, up to a constant. */
	long costAfter(int owner) {
		if (parent == null || wishes.size() == 1) {
			return 0;
		}
		// Outermost first, since a document may nest deeper than the call stack.
		Deque<Slot> unknown = new ArrayDeque<>();
		for (Slot slot = this; slot.parent != null && slot.wishes.size() > 1
				&& slot.costs == null; slot = slot.parent.slot) {
			unknown.push(slot);
		}
		unknown.forEach(Slot::computeCosts);
		return reached(costs)[owner];
	}

	private void computeCosts() {
		long[] least = new long[wishes.size()];
		Arrays.fill(least, Cost.NEVER);
		for (int i = 0; i < owners.length; i++) {
			Step step = steps.get(i);
			least[owners[i]] = Math.min(least[owners[i]],
					Cost.sum(step.move().next().cost(), reached(parent).slot.costAfter(step.branch().owner())));
		}
		costs = least;
	}

	@Override
	byte[] towardsEnd() {
		int best = 0;
		long least = Long.MAX_VALUE;
		for (int owner = 0; owner < wishes.size(); owner++) {
			if (!wishes.get(owner).barred().isEmpty()) {
				return cheapestOpeningByTrial();
			}
			long cost = Cost.sum(wishes.get(owner).rule().cost, costAfter(owner));
			best = (cost < least) ? owner : best;
			least = Math.min(least, cost);
		}
		return oneByte(wishes.get(best).rule().opening);
	}

	private byte[] cheapestOpeningByTrial() {
		NumberState number = openNumber();
		byte[] best = (number == null) ? null : oneByte(number.towardsEnd()[0]);
		long least = (number == null) ? Long.MAX_VALUE : number.cost();
		for (int i = 0; i < OPENINGS.length(); i++) {
			if (mark(OPENINGS.charAt(i)) instanceof OpenValue value && 1 + value.cost() < least) {
				best = oneByte(OPENINGS.charAt(i));
				least = 1 + value.cost();
			}
		}
		return reached(best);
	}

	/** The first bytes of the kinds of value that may come; "0" stands for numbers. */
	private String openings() {
		StringBuilder openings = new StringBuilder((openNumber() == null) ? "" : "0");
		OPENINGS.chars().filter((b) -> mark(b) != null).forEach(openings::appendCodePoint);
		return openings.toString();
	}

	/**
	 * Whether some other value could come than the one whose first byte led to that
	 * state.
	 */
	boolean offersAChoice(State opened) {
		return ((OpenValue) ((opened instanceof NumberState) ? reached(openNumber()) : opened)).leavesAChoice()
				|| openings().length() > 1;
	}

	@Override
	String expected() {
		return Phrases.either(kinds());
	}

	List<String> kinds() {
		return openings().chars().mapToObj((b) -> switch (b) {
			case '0' -> reached(openNumber()).expected();
			case '"' -> reached(openString()).describeValue();
			case '{' -> "an object";
			case '[' -> "an array";
			default -> LiteralState.spelling(b);
		}).toList();
	}

	@Override
	Slot slot() {
		return this;
	}

	@Override
	public State place() {
		return this;
	}

	List<ValueRule> rules() {
		return wishes.stream().map(Wish::rule).toList();
	}

	String path() {
		Deque<String> path = new ArrayDeque<>();
		for (Slot slot = this; slot.parent != null; slot = slot.parent.slot) {
			path.push((slot.key == null) ? "/" + slot.parent.count() : JsonValues.pointer("", slot.key));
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
	public State after(BitSet met, @Nullable String text) {
		return afterValue(met, text);
	}

	@Override
	public State after(int owner, @Nullable String text) {
		return afterValue(owner, text);
	}

	@Override
	public long costAfter(int owner, int word) {
		return costAfter(owner);
	}

	@Override
	public int cheapestWord(int owner, int from, int to) {
		return -1;
	}

	private record Outcome(BitSet met, @Nullable Object value, State after) {
	}

}

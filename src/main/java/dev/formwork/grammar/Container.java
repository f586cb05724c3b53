package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/** Inside an array or an object, after its opening bracket or after a member. */
final class Container extends Boundary implements OpenValue {

	/** Each takes about 200 bytes for as long as its container is open. */
	private static final int MAX_OPEN_ALTERNATIVES = 200_000;

	final Slot slot;

	final List<Branch> branches;

	private final boolean isArray;

	/** The items, or else each key and its value, if they are captured. */
	private final Chain<Object> members;

	/** Those past the first, here and in the containers around this one. */
	private final int openAlternatives;

	private @Nullable Boundary nextMember;

	private @Nullable State closed;

	private @Nullable Branch cheapest;

	Container(Slot slot, boolean isArray, List<Branch> branches, Chain<Object> members) {
		this.slot = slot;
		this.isArray = isArray;
		this.branches = branches;
		this.members = members;
		this.openAlternatives = branches.size() - 1 + ((slot.parent == null) ? 0 : slot.parent.openAlternatives);
		if (openAlternatives > MAX_OPEN_ALTERNATIVES) {
			throw StateMatcher.tooComplex();
		}
	}

	int count() {
		return branches.getFirst().progress().count();
	}

	Container withMember(List<Branch> alive, @Nullable String key, @Nullable Object value) {
		Chain<Object> more = members;
		if (value != null && slot.captures()) {
			more = ((key == null) ? members : members.plus(key)).plus(value);
		}
		return new Container(slot, isArray, (alive.size() == 1) ? alive : withoutRepeats(alive), more);
	}

	private static List<Branch> withoutRepeats(List<Branch> branches) {
		boolean mayRepeat = false;
		for (int i = 0; i < branches.size(); i++) {
			mayRepeat |= branches.get(i).progress().rule().readsMembersInSeveralWays();
		}
		if (!mayRepeat) {
			return branches;
		}
		record Purpose(ContainerRule rule, int owner) {
		}
		Map<Purpose, List<Branch>> kept = new LinkedHashMap<>();
		for (Branch branch : branches) {
			List<Branch> peers = kept.computeIfAbsent(new Purpose(branch.progress().rule(), branch.owner()),
					(_) -> new ArrayList<>(1));
			WorkBudget.charge(4L + peers.size());
			if (peers.stream().noneMatch((peer) -> peer.progress().covers(branch.progress()))) {
				peers.removeIf((peer) -> branch.progress().covers(peer.progress()));
				peers.add(branch);
			}
		}
		return kept.values().stream().flatMap(List::stream).toList();
	}

	@Override
	int maxRun() {
		return slot.spacing.maxRun();
	}

	private int bracket() {
		return isArray ? ']' : '}';
	}

	@Override
	@Nullable State mark(int b) {
		if (b == bracket()) {
			return closed();
		}
		Boundary member = (count() == 0 || b == ',') ? nextMember() : null;
		return (member == null) ? null : (count() == 0) ? member.mark(b) : slot.spacing.afterSeparator(member);
	}

	@Override
	void collectMarks(TokenNode node, MaskWalk walk) {
		walk.follow(node, bracket(), this);
		if (count() > 0) {
			walk.follow(node, ',', this);
			return;
		}
		Boundary first = nextMember();
		if (first != null) {
			first.collectMarks(node, walk);
		}
	}

	private @Nullable Boundary nextMember() {
		if (nextMember == null) {
			nextMember = isArray ? nextItem() : KeySlot.of(this);
		}
		return nextMember;
	}

	private @Nullable Slot nextItem() {
		List<Branch.Step> steps = branches.getFirst().itemSteps();
		for (int i = 1; i < branches.size(); i++) {
			steps.addAll(branches.get(i).itemSteps());
		}
		return steps.isEmpty() ? null : new Slot(this, null, steps);
	}

	private @Nullable State closed() {
		if (closed == null) {
			BitSet met = null;
			for (int i = 0; i < branches.size(); i++) {
				if (branches.get(i).canClose()) {
					met = (met == null) ? new BitSet() : met;
					met.set(branches.get(i).owner());
				}
			}
			closed = (met == null) ? null : slot.afterValue(met, slot.captures() ? value() : null);
		}
		return closed;
	}

	private Object value() {
		List<Object> parts = members.toList();
		Map<Object, Object> byKey = new HashMap<>();
		for (int i = 0; !isArray && i < parts.size(); i += 2) {
			byKey.put(parts.get(i), parts.get(i + 1));
		}
		return isArray ? new ArrayList<>(parts) : byKey;
	}

	@Override
	byte[] towardsEnd() {
		return isBestClosed() ? oneByte(bracket()) : (count() > 0) ? oneByte(',') : reached(nextMember()).towardsEnd();
	}

	boolean isBestClosed() {
		return cheapestBranch().canClose();
	}

	/** The slot of the first item, if this is an array that has none yet. */
	@Nullable Slot firstItem() {
		return (count() == 0 && nextMember() instanceof Slot item) ? item : null;
	}

	Branch cheapestBranch() {
		if (cheapest != null) {
			return cheapest;
		}
		Branch best = branches.getFirst();
		long least = (branches.size() == 1) ? 0 : costOf(best);
		for (Branch branch : branches.subList(1, branches.size())) {
			long cost = costOf(branch);
			best = (cost < least) ? branch : best;
			least = Math.min(least, cost);
		}
		cheapest = best;
		return best;
	}

	private long costOf(Branch branch) {
		Progress progress = branch.progress();
		long own = (count() == 0) ? progress.rule().cost() - 1 : progress.cost();
		boolean rivalInTheWay = progress.canClose() && !branch.canClose();
		return Cost.sum(own + (rivalInTheWay ? 1 : 0), slot.costAfter(branch.owner()));
	}

	@Override
	public long cost() {
		return costOf(cheapestBranch());
	}

	@Override
	public boolean leavesAChoice() {
		return nextMember() != null;
	}

	@Override
	Slot slot() {
		return slot;
	}

	@Override
	Container container() {
		return this;
	}

	/**
	 * @param pendingKey the key whose value is being written, if any
	 */
	OpenContainer describe(@Nullable String pendingKey) {
		List<String> missing = !(cheapestBranch().progress() instanceof ObjectProgress object) ? List.of()
				: object.missing()
					.stream()
					.mapToObj(object.rule().names::word)
					.filter((key) -> !key.equals(pendingKey))
					.toList();
		return new OpenContainer(pointer(), isArray, count(), missing);
	}

	@Override
	String expected() {
		List<String> options = new ArrayList<>();
		Boundary member = nextMember();
		if (member != null) {
			options.add((count() == 0) ? member.expected() : "a comma");
		}
		if (closed() != null) {
			options.add(Character.toString(bracket()));
		}
		return Phrases.either(options);
	}

}

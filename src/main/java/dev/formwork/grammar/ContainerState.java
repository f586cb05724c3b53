package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.ContainerCandidate.MemberStep;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** Inside an array or an object, after its opening bracket or after a member. */
final class ContainerState extends Boundary implements OpenValue {

	/** Each takes about 200 bytes for as long as its container is open. */
	private static final int MAX_OPEN_ALTERNATIVES = 200_000;

	final ValueStart valueStart;

	final List<ContainerCandidate> candidates;

	final SharedEndings.Memo endings;

	private final boolean isArray;

	/** The items, or else each key and its value, if they are captured. */
	private final PersistentList<Object> members;

	/**
	 * The candidates beyond the first, summed over this container and those around it.
	 */
	private final int openAlternatives;

	private @Nullable Boundary nextMember;

	private @Nullable ParseState closed;

	private @Nullable ContainerCandidate cheapest;

	/** Just after the opening bracket. */
	ContainerState(ValueStart valueStart, boolean isArray, List<ContainerCandidate> candidates) {
		this(valueStart, isArray, candidates, PersistentList.empty(), new SharedEndings.Memo());
	}

	private ContainerState(ValueStart valueStart, boolean isArray, List<ContainerCandidate> candidates,
			PersistentList<Object> members, SharedEndings.Memo endings) {
		this.endings = endings;
		this.valueStart = valueStart;
		this.isArray = isArray;
		this.candidates = candidates;
		this.members = members;
		this.openAlternatives = candidates.size() - 1
				+ ((valueStart.parent == null) ? 0 : valueStart.parent.openAlternatives);
		if (openAlternatives > MAX_OPEN_ALTERNATIVES) {
			throw StateMatcher.tooComplex();
		}
	}

	int count() {
		return candidates.getFirst().progress().count();
	}

	ContainerState withMember(List<ContainerCandidate> alive, @Nullable String key, @Nullable Object value) {
		PersistentList<Object> more = members;
		if (value != null && valueStart.captures()) {
			more = ((key == null) ? members : members.plus(key)).plus(value);
		}
		return new ContainerState(valueStart, isArray, (alive.size() == 1) ? alive : withoutRepeats(alive), more,
				endings);
	}

	/** Whether both are places in one array or object. */
	boolean isSameContainer(@Nullable ContainerState other) {
		return other != null && endings == other.endings;
	}

	/** Drops each candidate that another one {@link ContainerProgress#covers covers}. */
	private static List<ContainerCandidate> withoutRepeats(List<ContainerCandidate> candidates) {
		boolean mayRepeat = false;
		for (int i = 0; i < candidates.size(); i++) {
			mayRepeat |= candidates.get(i).progress().rule().readsMembersInSeveralWays();
		}
		if (!mayRepeat) {
			return candidates;
		}
		record RuleAndConstraint(ContainerRule rule, int constraintId) {
		}
		Map<RuleAndConstraint, List<ContainerCandidate>> kept = new LinkedHashMap<>();
		for (ContainerCandidate candidate : candidates) {
			List<ContainerCandidate> peers = kept.computeIfAbsent(
					new RuleAndConstraint(candidate.progress().rule(), candidate.constraintId()),
					(_) -> new ArrayList<>(1));
			WorkBudget.charge(4L + peers.size());
			if (peers.stream().noneMatch((peer) -> peer.progress().covers(candidate.progress()))) {
				peers.removeIf((peer) -> candidate.progress().covers(peer.progress()));
				peers.add(candidate);
			}
		}
		return kept.values().stream().flatMap(List::stream).toList();
	}

	@Override
	int maxRun() {
		return valueStart.spacing.maxRun();
	}

	private int bracket() {
		return isArray ? ']' : '}';
	}

	@Override
	@Nullable ParseState stepNonWhitespace(int b) {
		if (b == bracket()) {
			return closed();
		}
		Boundary member = (count() == 0 || b == ',') ? nextMember() : null;
		return (member == null) ? null
				: (count() == 0) ? member.stepNonWhitespace(b) : valueStart.spacing.afterSeparator(member);
	}

	@Override
	void collectAfterWhitespace(TokenNode node, MaskWalk walk) {
		walk.follow(node, bracket(), this);
		if (count() > 0) {
			walk.follow(node, ',', this);
			return;
		}
		Boundary first = nextMember();
		if (first != null) {
			first.collectAfterWhitespace(node, walk);
		}
	}

	private @Nullable Boundary nextMember() {
		if (nextMember == null) {
			nextMember = isArray ? nextItem() : KeyStart.of(this);
		}
		return nextMember;
	}

	private @Nullable ValueStart nextItem() {
		List<MemberStep> steps = candidates.getFirst().itemSteps();
		for (int i = 1; i < candidates.size(); i++) {
			steps.addAll(candidates.get(i).itemSteps());
		}
		return steps.isEmpty() ? null : new ValueStart(this, null, steps);
	}

	private @Nullable ParseState closed() {
		if (closed == null) {
			BitSet satisfied = null;
			for (int i = 0; i < candidates.size(); i++) {
				if (candidates.get(i).canClose()) {
					satisfied = (satisfied == null) ? new BitSet() : satisfied;
					satisfied.set(candidates.get(i).constraintId());
				}
			}
			closed = (satisfied == null) ? null
					: valueStart.afterValue(satisfied, valueStart.captures() ? value() : null);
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
	byte[] nextEndingBytes() {
		return isBestClosed() ? Bytes.of(bracket())
				: (count() > 0) ? Bytes.of(',') : requireLive(nextMember()).nextEndingBytes();
	}

	/** Whether the shortest ending closes this container next. */
	boolean isBestClosed() {
		return cheapestCandidate().canClose();
	}

	/** Where the first item starts, if this is an array that has none yet. */
	@Nullable ValueStart firstItem() {
		return (count() == 0 && nextMember() instanceof ValueStart item) ? item : null;
	}

	ContainerCandidate cheapestCandidate() {
		if (cheapest != null) {
			return cheapest;
		}
		ContainerCandidate best = candidates.getFirst();
		long least = (candidates.size() == 1) ? 0 : costOf(best);
		for (ContainerCandidate candidate : candidates.subList(1, candidates.size())) {
			long cost = costOf(candidate);
			best = (cost < least) ? candidate : best;
			least = Math.min(least, cost);
		}
		cheapest = best;
		return best;
	}

	private long costOf(ContainerCandidate candidate) {
		ContainerProgress progress = candidate.progress();
		long own = (count() == 0) ? progress.rule().cost() - 1 : progress.cost();
		boolean wouldRepeat = progress.canClose() && !candidate.canClose();
		return Cost.sum(own + (wouldRepeat ? 1 : 0), valueStart.costAfter(candidate.constraintId()));
	}

	@Override
	public long cost() {
		return costOf(cheapestCandidate());
	}

	@Override
	public boolean leavesAChoice() {
		return nextMember() != null;
	}

	@Override
	ValueStart valueStart() {
		return valueStart;
	}

	@Override
	ContainerState container() {
		return this;
	}

	/**
	 * @param pendingKey the key whose value is being written, if any
	 */
	OpenContainer describe(@Nullable String pendingKey) {
		List<String> missing = !(cheapestCandidate().progress() instanceof ObjectProgress object) ? List.of()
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

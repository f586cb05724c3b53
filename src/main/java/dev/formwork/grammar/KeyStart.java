package dev.formwork.grammar;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.ContainerCandidate.MemberStep;
import dev.formwork.grammar.ContainerProgress.Move;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Where a key is about to start. Each candidate of the object has one {@code KeyOption}
 * for the names that may come next, and one for each class of other keys that may. Every
 * option starts a {@link StringCandidate}, whose constraint id is the option's index.
 * When the key closes, the options that accept it say what its value must be.
 */
final class KeyStart extends Boundary implements StringContext {

	/** As an option's key: one of the rule's names, which the text will identify. */
	private static final int ANY_NAME = -1;

	private final ContainerState object;

	private final List<KeyOption> options = new ArrayList<>(2);

	private final List<StringCandidate> keyCandidates = new ArrayList<>(2);

	private @Nullable StringState opened;

	/**
	 * Cached, since a key is closed once for the mask and again when its token is taken.
	 */
	private @Nullable ClosedKey lastClosed;

	private KeyStart(ContainerState object) {
		this.object = object;
	}

	/** Null if no key may come. */
	static @Nullable KeyStart of(ContainerState object) {
		KeyStart start = new KeyStart(object);
		object.candidates.forEach(start::addOptions);
		return start.options.isEmpty() ? null : start;
	}

	private void addOptions(ContainerCandidate candidate) {
		ObjectRule rule = (ObjectRule) candidate.progress().rule();
		WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY + rule.keys.length / 64);
		BitSet open = candidate.openKeys();
		WordCandidate names = new WordCandidate(rule.names, open, options.size());
		if (names.leadsToOpenWord(rule.names)) {
			options.add(new KeyOption(candidate, rule, ANY_NAME, open));
			keyCandidates.add(names);
		}
		for (int key = open.nextSetBit(rule.nameCount()); key >= 0; key = open.nextSetBit(key + 1)) {
			keyCandidates.add(requireLive(candidate.keyCandidate(key, options.size())));
			options.add(new KeyOption(candidate, rule, key, open));
		}
	}

	@Override
	int maxRun() {
		return object.maxRun();
	}

	@Override
	@Nullable StringState stepNonWhitespace(int b) {
		if (b == '"' && opened == null) {
			opened = StringState.open(this, keyCandidates);
		}
		return (b == '"') ? opened : null;
	}

	@Override
	void collectAfterWhitespace(TokenNode node, MaskWalk walk) {
		walk.follow(node, '"', this);
	}

	@Override
	public ParseState after(BitSet constraintIds, @Nullable String text) {
		ClosedKey last = lastClosed;
		if (last != null && last.constraintIds().equals(constraintIds) && Objects.equals(last.text(), text)) {
			return last.after();
		}
		List<MemberStep> steps = new ArrayList<>(2);
		for (int id = constraintIds.nextSetBit(0); id >= 0; id = constraintIds.nextSetBit(id + 1)) {
			steps.addAll(stepsOf(options.get(id), text));
		}
		ParseState after = new BeforeColon(new ValueStart(object, text, steps));
		lastClosed = new ClosedKey(constraintIds, text, after);
		return after;
	}

	@Override
	public ParseState after(int constraintId, @Nullable String text) {
		KeyOption option = options.get(constraintId);
		ParseState after = (text == null) ? option.afterUnknownKey : null;
		if (after == null) {
			BitSet constraintIds = new BitSet();
			constraintIds.set(constraintId);
			after = after(constraintIds, text);
			option.afterUnknownKey = (text == null) ? after : option.afterUnknownKey;
		}
		return after;
	}

	private static List<MemberStep> stepsOf(KeyOption option, @Nullable String text) {
		return option.candidate
			.memberSteps((option.key == ANY_NAME) ? option.rule.names.indexOf(requireLive(text)) : option.key, text);
	}

	@Override
	public long costAfter(int constraintId, int word) {
		KeyOption option = options.get(constraintId);
		long least = Cost.NEVER;
		for (Move move : ((ObjectProgress) option.candidate.progress()).moves((word < 0) ? option.key : word, null)) {
			least = Math.min(least, move.cost());
		}
		return Cost.sum(least, object.valueStart.costAfter(option.candidate.constraintId()));
	}

	/**
	 * A missing key costs nothing extra, since it must come anyway. That does not hold if
	 * taking it could skip optional keys that the object needs.
	 */
	@Override
	public int cheapestWord(int constraintId, int from, int to) {
		KeyOption option = options.get(constraintId);
		ObjectProgress progress = (ObjectProgress) option.candidate.progress();
		if (option.rule.order != null && option.rule.needsOptionalKeys()) {
			return -1;
		}
		int next = progress.nextMissing();
		if (next >= from && next < to && option.open.get(next)) {
			return next;
		}
		int shortest = -1;
		long least = Cost.NEVER;
		for (int key = option.open.nextSetBit(from); key >= 0 && key < to; key = option.open.nextSetBit(key + 1)) {
			WorkBudget.charge(1);
			if (progress.missing().get(key)) {
				return key;
			}
			long cost = option.rule.cheapestMember(key);
			shortest = (cost < least) ? key : shortest;
			least = Math.min(least, cost);
		}
		// No missing key is in the range. The shortest member is then the cheapest,
		// provided that the choice does not change what has to follow.
		return (shortest >= 0 && option.rule.order == null && progress.pendingBreaches() == 0
				&& option.rule.impliedBy(shortest).isEmpty()) ? shortest : -1;
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	byte[] nextEndingBytes() {
		ContainerCandidate cheapest = object.cheapestCandidate();
		// While a name is missing, consider only names. Comparing them with other keys
		// would sum the costs of all missing members again for each key of the ending.
		boolean namesOnly = ((ObjectProgress) cheapest.progress()).nextMissing() >= 0;
		List<StringCandidate> own = keyCandidates.stream()
			.filter((key) -> options.get(key.constraintId()).candidate == cheapest
					&& (!namesOnly || key instanceof WordCandidate))
			.toList();
		// A candidate that could have closed is past a comma here, so its cost is out of
		// date and another may be cheaper.
		byte[] rest = StringState.open(this, cheapest.canClose() ? keyCandidates : own).nextEndingBytes();
		return ByteBuffer.allocate(1 + rest.length).put((byte) '"').put(rest).array();
	}

	@Override
	public boolean isKey() {
		return true;
	}

	@Override
	public boolean captures() {
		return object.valueStart.captures();
	}

	@Override
	ValueStart valueStart() {
		return object.valueStart;
	}

	@Override
	ContainerState container() {
		return object;
	}

	@Override
	public ParseState beforeQuote() {
		return this;
	}

	@Override
	String expected() {
		return requireLive(stepNonWhitespace('"')).describeValue();
	}

	private record ClosedKey(BitSet constraintIds, @Nullable String text, ParseState after) {
	}

	private static final class KeyOption {

		final ContainerCandidate candidate;

		final ObjectRule rule;

		final int key;

		final BitSet open;

		@Nullable ParseState afterUnknownKey;

		KeyOption(ContainerCandidate candidate, ObjectRule rule, int key, BitSet open) {
			this.candidate = candidate;
			this.rule = rule;
			this.key = key;
			this.open = open;
		}

	}

}

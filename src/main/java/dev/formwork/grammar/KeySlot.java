package dev.formwork.grammar;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * Where a key is about to start. Each branch of the object offers one strand for its open
 * names and one for each open class of other keys; a strand's owner is its index.
 */
final class KeySlot extends Boundary implements StringEnd {

	/** In an offer, for "whichever name the text is". */
	private static final int A_NAME = -1;

	private final Container object;

	private final List<Offer> offers = new ArrayList<>(2);

	private final List<Strand> strands = new ArrayList<>(2);

	private @Nullable StringState opened;

	/** A key is closed once for the mask and again when its token is taken. */
	private @Nullable Choice lastChoice;

	private KeySlot(Container object) {
		this.object = object;
	}

	/** Null if no key may come. */
	static @Nullable KeySlot of(Container object) {
		KeySlot slot = new KeySlot(object);
		object.branches.forEach(slot::addOffers);
		return slot.offers.isEmpty() ? null : slot;
	}

	private void addOffers(Branch branch) {
		ObjectRule rule = (ObjectRule) branch.progress().rule();
		WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY + rule.keys.length / 64);
		BitSet open = branch.openKeys();
		WordStrand names = new WordStrand(rule.names, open, offers.size());
		if (names.leadsToOpenWord(rule.names)) {
			offers.add(new Offer(branch, rule, A_NAME, open));
			strands.add(names);
		}
		for (int key = open.nextSetBit(rule.nameCount()); key >= 0; key = open.nextSetBit(key + 1)) {
			strands.add(reached(branch.classStrand(key, offers.size())));
			offers.add(new Offer(branch, rule, key, open));
		}
	}

	@Override
	int maxRun() {
		return object.maxRun();
	}

	@Override
	@Nullable StringState mark(int b) {
		if (b == '"' && opened == null) {
			opened = StringState.open(this, strands);
		}
		return (b == '"') ? opened : null;
	}

	@Override
	void collectMarks(TokenNode node, MaskWalk walk) {
		walk.follow(node, '"', this);
	}

	@Override
	public State after(BitSet owners, @Nullable String text) {
		Choice last = lastChoice;
		if (last != null && last.owners().equals(owners) && Objects.equals(last.text(), text)) {
			return last.after();
		}
		List<Branch.Step> steps = new ArrayList<>(2);
		for (int owner = owners.nextSetBit(0); owner >= 0; owner = owners.nextSetBit(owner + 1)) {
			steps.addAll(stepsOf(offers.get(owner), text));
		}
		State after = new Colon(new Slot(object, text, steps));
		lastChoice = new Choice(owners, text, after);
		return after;
	}

	@Override
	public State after(int owner, @Nullable String text) {
		Offer offer = offers.get(owner);
		State after = (text == null) ? offer.afterUnknownKey : null;
		if (after == null) {
			BitSet owners = new BitSet();
			owners.set(owner);
			after = after(owners, text);
			offer.afterUnknownKey = (text == null) ? after : offer.afterUnknownKey;
		}
		return after;
	}

	private static List<Branch.Step> stepsOf(Offer offer, @Nullable String text) {
		return offer.branch.memberSteps((offer.key == A_NAME) ? offer.rule.names.indexOf(reached(text)) : offer.key,
				text);
	}

	@Override
	public long costAfter(int owner, int word) {
		Offer offer = offers.get(owner);
		long least = Cost.NEVER;
		for (Progress.Move move : ((ObjectProgress) offer.branch.progress()).moves((word < 0) ? offer.key : word,
				null)) {
			least = Math.min(least, move.cost());
		}
		return Cost.sum(least, object.slot.costAfter(offer.branch.owner()));
	}

	/** A key that must come anyway adds nothing, unless its order rules out others. */
	@Override
	public int cheapestWord(int owner, int from, int to) {
		Offer offer = offers.get(owner);
		ObjectProgress progress = (ObjectProgress) offer.branch.progress();
		if (offer.rule.order != null && offer.rule.needsOptionalKeys()) {
			return -1;
		}
		int next = progress.nextMissing();
		if (next >= from && next < to && offer.open.get(next)) {
			return next;
		}
		int shortest = -1;
		long least = Cost.NEVER;
		for (int key = offer.open.nextSetBit(from); key >= 0 && key < to; key = offer.open.nextSetBit(key + 1)) {
			WorkBudget.charge(1);
			if (progress.missing().get(key)) {
				return key;
			}
			long cost = offer.rule.cheapestMember(key);
			shortest = (cost < least) ? key : shortest;
			least = Math.min(least, cost);
		}
		// Otherwise the shortest member wins, if no choice changes what has to follow it.
		return (shortest >= 0 && offer.rule.order == null && progress.owed() == 0
				&& offer.rule.impliedBy(shortest).isEmpty()) ? shortest : -1;
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	byte[] towardsEnd() {
		Branch cheapest = object.cheapestBranch();
		// Comparing a missing name with other keys would add up all that is missing, for
		// each key of the ending.
		boolean namesOnly = ((ObjectProgress) cheapest.progress()).nextMissing() >= 0;
		List<Strand> own = strands.stream()
			.filter((strand) -> offers.get(strand.owner()).branch == cheapest
					&& (!namesOnly || strand instanceof WordStrand))
			.toList();
		// If that branch would rather have closed, but a comma has come, any may be next
		// best.
		byte[] rest = StringState.open(this, cheapest.canClose() ? strands : own).towardsEnd();
		return ByteBuffer.allocate(1 + rest.length).put((byte) '"').put(rest).array();
	}

	@Override
	public boolean isKey() {
		return true;
	}

	@Override
	public boolean captures() {
		return object.slot.captures();
	}

	@Override
	Slot slot() {
		return object.slot;
	}

	@Override
	Container container() {
		return object;
	}

	@Override
	public State place() {
		return this;
	}

	@Override
	String expected() {
		return reached(mark('"')).describeValue();
	}

	private record Choice(BitSet owners, @Nullable String text, State after) {
	}

	private static final class Offer {

		final Branch branch;

		final ObjectRule rule;

		final int key;

		final BitSet open;

		@Nullable State afterUnknownKey;

		Offer(Branch branch, ObjectRule rule, int key, BitSet open) {
			this.branch = branch;
			this.rule = rule;
			this.key = key;
			this.open = open;
		}

	}

}

package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * How far an object has come under one rule. Keys are the rule's numbers for them, and
 * the bit sets are never changed.
 * <p>
 * The invariant is that the object can still be finished, so a key is offered only if
 * that stays true after it. With {@code maxProperties: 1} and a required {@code id}, the
 * only open key is {@code id}. {@link ObjectCompletion} can always decide this, and most
 * of the methods here are shortcuts that avoid asking it for each key.
 *
 * @param pendingBreaches the breaches that no member has satisfied yet
 * @param missing the names that are required or implied, and not yet seen
 * @param cursor if the rule has an order, the position of the first name that may still
 * come; otherwise how many names of the rule's sequence have come
 * @param usedByClass for each key class of finite size, how many of its keys have come
 */
record ObjectProgress(ObjectRule rule, int count, int pendingBreaches, BitSet seen, BitSet missing, int cursor,
		TakenKeys taken, Map<Integer, Integer> usedByClass) implements ContainerProgress {

	static final BitSet NO_KEYS = new BitSet();

	@Override
	public boolean canClose() {
		return missing.isEmpty() && pendingBreaches == 0 && count >= rule.shape.min();
	}

	@Override
	public boolean covers(ContainerProgress other) {
		return (pendingBreaches & ~((ObjectProgress) other).pendingBreaches) == 0;
	}

	@Override
	public boolean needsTheSameAs(ContainerProgress other) {
		return other instanceof ObjectProgress object && equals(new ObjectProgress(object.rule, object.count,
				object.pendingBreaches, object.seen, object.missing, object.cursor, taken, object.usedByClass));
	}

	@Override
	public long cost() {
		return ObjectCompletion.cost(this);
	}

	/** How many more members may have this key. */
	int keysLeft(int key) {
		if (!rule.usable.get(key)) {
			return 0;
		}
		return switch (rule.keys[key]) {
			case ObjectRule.Name name -> (seen.get(key) || (rule.order != null && name.position() < cursor)) ? 0 : 1;
			case ObjectRule.KeyClass others -> others.size() - usedByClass.getOrDefault(key, 0);
		};
	}

	/**
	 * For a rule with an order: whether every usable key may come next unless it skips a
	 * missing one.
	 */
	private boolean onlyOrderRestrictsKeys() {
		return pendingBreaches == 0 && rule.shape.max() == Integer.MAX_VALUE && rule.shape.implied().isEmpty()
				&& count + 1 >= rule.shape.min();
	}

	/** The keys that may come next. */
	BitSet openKeys() {
		return (rule.order == null) ? openKeysInAnyOrder() : openKeysInOrder(rule.order);
	}

	private BitSet openKeysInOrder(int[] order) {
		BitSet open = new BitSet(rule.keys.length);
		for (int position = cursor; position < order.length; position++) {
			open.set(order[position], rule.usable.get(order[position]));
			if (missing.get(order[position])) {
				break;
			}
		}
		for (int key = rule.nameCount(); key < rule.keys.length; key++) {
			open.set(key, missing.isEmpty() && keysLeft(key) > 0);
		}
		return onlyOrderRestrictsKeys() ? open : withMoves(open);
	}

	/**
	 * The members that would finish the object now would also finish it after one more
	 * key, provided that {@code maxProperties} has room for that key and those it
	 * implies. So keys are tried one by one only when little room is left.
	 */
	private BitSet openKeysInAnyOrder() {
		BitSet open = (BitSet) rule.usable.clone();
		open.andNot(seen);
		open.andNot(rule.implyingUnusable);
		open.andNot(rule.inSequence);
		if (cursor < rule.sequence.length) {
			open.set(rule.sequence[cursor]);
		}
		for (int key = rule.nameCount(); key < rule.keys.length; key++) {
			open.set(key, keysLeft(key) > 0);
		}
		int room = room();
		if (room == 0) {
			open.and(missing);
		}
		return (room == 0 || room > rule.mostImplied + Integer.bitCount(pendingBreaches)) ? open : withMoves(open);
	}

	/** How many members may come besides the missing ones. */
	private int room() {
		return rule.shape.max() - count - missing.cardinality();
	}

	private BitSet withMoves(BitSet keys) {
		for (int key = keys.nextSetBit(0); key >= 0; key = keys.nextSetBit(key + 1)) {
			keys.set(key, !moves(key, null, 1).isEmpty());
		}
		return keys;
	}

	/**
	 * A missing name that can come next without making the ending longer. Negative if the
	 * rule has an order, or nothing is missing.
	 */
	int nextMissing() {
		return (rule.order != null) ? -1
				: (cursor < rule.sequence.length) ? rule.sequence[cursor] : missing.nextSetBit(0);
	}

	/**
	 * The ways to write a member with this key, after which the object can finish.
	 * @param text for a key of a class, its text; null stands for any unused key
	 */
	List<Move> moves(int key, @Nullable String text) {
		return moves(key, text, Integer.MAX_VALUE);
	}

	private List<Move> moves(int key, @Nullable String text, int most) {
		if (keysLeft(key) == 0) {
			return List.of();
		}
		WorkBudget.charge(4 + rule.keys.length / 512);
		ObjectProgress after = after(key, text);
		List<ObjectRule.ValueOption> values = rule.keys[key].values();
		List<Move> moves = new ArrayList<>(values.size());
		boolean certain = surelyFinishesAfter(key);
		for (int i = 0; i < values.size() && moves.size() < most; i++) {
			ObjectRule.ValueOption value = values.get(i);
			if (value.rule().isSatisfiable() && !isNeedlesslyNarrow(values, i)) {
				ObjectProgress next = after.withPendingBreaches(pendingBreaches & ~value.breaches());
				if (certain || ObjectCompletion.exists(next)) {
					moves.add(new Move(value.rule(), next));
					// The first value satisfies the fewest breaches. If the object can
					// finish after it, it can after the others.
					certain |= i == 0;
				}
			}
		}
		return moves;
	}

	/** Whether the object can finish after this key, as far as that is quick to tell. */
	private boolean surelyFinishesAfter(int key) {
		if (rule.order != null) {
			return onlyOrderRestrictsKeys() && !skipsMissing(key, rule.order);
		}
		return pendingBreaches == 0
				&& (missing.get(key) || (!rule.implyingUnusable.get(key) && room() > rule.mostImplied));
	}

	/** Whether the order would leave no place for a missing name after this key. */
	private boolean skipsMissing(int key, int[] order) {
		if (!(rule.keys[key] instanceof ObjectRule.Name name)) {
			return !missing.isEmpty();
		}
		for (int position = cursor; position < name.position() && !missing.isEmpty(); position++) {
			if (missing.get(order[position])) {
				return true;
			}
		}
		return false;
	}

	/**
	 * Whether an earlier value allows all that this one does, and satisfies the same
	 * pending breaches.
	 */
	private boolean isNeedlesslyNarrow(List<ObjectRule.ValueOption> values, int index) {
		int breaches = values.get(index).breaches();
		for (int i = 0; i < index && (breaches & ~pendingBreaches) != 0; i++) {
			int fewer = values.get(i).breaches();
			if ((fewer & ~breaches) == 0 && (fewer & pendingBreaches) == (breaches & pendingBreaches)) {
				return true;
			}
		}
		return false;
	}

	private ObjectProgress after(int key, @Nullable String text) {
		if (rule.keys[key] instanceof ObjectRule.Name name) {
			BitSet nowSeen = (BitSet) seen.clone();
			nowSeen.set(key);
			BitSet nowMissing = missing;
			if (missing.get(key) || name.implied() != null) {
				nowMissing = (BitSet) missing.clone();
				nowMissing.or(rule.impliedBy(key));
				nowMissing.andNot(nowSeen);
			}
			return new ObjectProgress(rule, count + 1, pendingBreaches, nowSeen, nowMissing,
					(rule.order != null) ? name.position() + 1 : rule.inSequence.get(key) ? cursor + 1 : cursor, taken,
					usedByClass);
		}
		Map<Integer, Integer> nowUsed = usedByClass;
		if (((ObjectRule.KeyClass) rule.keys[key]).size() < Integer.MAX_VALUE) {
			nowUsed = new HashMap<>(usedByClass);
			nowUsed.merge(key, 1, Integer::sum);
		}
		return new ObjectProgress(rule, count + 1, pendingBreaches, seen, missing,
				(rule.order == null) ? cursor : rule.nameCount(), (text == null) ? taken : taken.with(text), nowUsed);
	}

	private ObjectProgress withPendingBreaches(int breaches) {
		return (breaches == pendingBreaches) ? this
				: new ObjectProgress(rule, count, breaches, seen, missing, cursor, taken, usedByClass);
	}

}

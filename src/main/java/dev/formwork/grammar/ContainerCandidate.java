package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.ContainerProgress.Move;
import org.jspecify.annotations.Nullable;

/**
 * One alternative of an open array or object that the bytes so far still fit.
 * <p>
 * Most of this class serves {@code uniqueItems}, where the container is an item that must
 * differ from earlier ones. It keeps the earlier items that agree with it so far. Before
 * each member, it works out which values would leave it no way to differ, and bars them
 * from that member, which does the same in turn.
 * <p>
 * Take unique pairs of booleans, and the text {@code [[true,true],[true,}. The earlier
 * item still agrees, and a second {@code true} would have to be followed by a closing
 * bracket, which makes a repeat. So the {@code t} is refused. Refusing only the bracket
 * would be too late, and leave the document at a dead end.
 *
 * @param constraintId the constraint of the enclosing {@link ValueStart} that this
 * candidate tries to satisfy
 * @param barredValues the lists or maps that it must differ from, and still agrees with
 * @param items its own items so far, if they must differ from each other
 */
record ContainerCandidate(ContainerProgress progress, int constraintId, List<?> barredValues, ValueSet items) {

	boolean canClose() {
		if (!progress.canClose()) {
			return false;
		}
		for (Object barredValue : barredValues) {
			int size = (barredValue instanceof List<?> list) ? list.size() : ((Map<?, ?>) barredValue).size();
			if (size == progress.count()) {
				return false;
			}
		}
		return true;
	}

	boolean hasUniqueItems() {
		return progress.rule() instanceof ArrayRule array && array.unique;
	}

	/**
	 * The candidate after one more member.
	 * @param key null in an array
	 * @param value null unless the member was captured
	 */
	ContainerCandidate after(Move move, @Nullable String key, @Nullable Object value) {
		if (value == null) {
			return new ContainerCandidate(move.next(), constraintId, barredValues, items);
		}
		List<?> agreeing = barredValues.isEmpty() ? barredValues
				: barredValues.stream().filter((barred) -> value.equals(memberOf(barred, key))).toList();
		return new ContainerCandidate(move.next(), constraintId, agreeing,
				hasUniqueItems() ? items.with(value) : items);
	}

	private @Nullable Object memberOf(Object barredValue, @Nullable String key) {
		if (barredValue instanceof List<?> list) {
			return (progress.count() < list.size()) ? list.get(progress.count()) : null;
		}
		return (key == null) ? null : ((Map<?, ?>) barredValue).get(key);
	}

	/** The ways to write the next item. */
	List<MemberStep> itemSteps() {
		return steps(((ArrayProgress) progress).moves(), null);
	}

	/** The ways to write the value of a key; see {@link ObjectProgress#moves}. */
	List<MemberStep> memberSteps(int key, @Nullable String text) {
		return steps(((ObjectProgress) progress).moves(key, text), text);
	}

	private List<MemberStep> steps(List<Move> moves, @Nullable String key) {
		WorkBudget.charge((2L + barredValues.size()) * moves.size());
		List<MemberStep> steps = new ArrayList<>(moves.size());
		for (Move move : moves) {
			ValueConstraint constraint = new ValueConstraint(move.value(),
					barredValues.isEmpty() ? items : barredForMember(move, key));
			if (constraint.barred().isEmpty() || constraint.isSatisfiable()) {
				steps.add(new MemberStep(this, move, constraint));
			}
		}
		return steps;
	}

	private ValueSet barredForMember(Move move, @Nullable String key) {
		Map<Object, List<Object>> byMember = new LinkedHashMap<>();
		for (Object barredValue : barredValues) {
			Object member = memberOf(barredValue, key);
			if (member != null) {
				byMember.computeIfAbsent(member, (_) -> new ArrayList<>()).add(barredValue);
			}
		}
		ValueSet barred = items;
		for (Map.Entry<Object, List<Object>> group : byMember.entrySet()) {
			boolean forcesRepeat = !new ContainerCandidate(progress, constraintId, group.getValue(), items)
				.after(move, key, group.getKey())
				.canFinish();
			barred = forcesRepeat ? barred.with(group.getKey()) : barred;
		}
		return barred;
	}

	boolean canFinish() {
		if (barredValues.isEmpty() || canClose()) {
			return true;
		}
		if (!(progress instanceof ObjectProgress object)) {
			return !itemSteps().isEmpty();
		}
		// Trying every order of the keys would take factorial time.
		int missing = object.nextMissing();
		if (missing >= 0) {
			return !memberSteps(missing, object.rule().names.word(missing)).isEmpty();
		}
		BitSet open = object.openKeys();
		return open.stream().anyMatch((key) -> isOpen(object, key));
	}

	/** The keys that may come next. */
	BitSet openKeys() {
		ObjectProgress object = (ObjectProgress) progress;
		BitSet open = object.openKeys();
		for (int key = barredValues.isEmpty() ? -1 : open.nextSetBit(0); key >= 0; key = open.nextSetBit(key + 1)) {
			open.set(key, isOpen(object, key));
		}
		return open;
	}

	private boolean isOpen(ObjectProgress object, int key) {
		if (key < object.rule().nameCount()) {
			return !memberSteps(key, object.rule().names.word(key)).isEmpty();
		}
		return object.keysLeft(key) == Integer.MAX_VALUE || keyCandidate(key, 0) != null;
	}

	/**
	 * The candidate for the text of a key in this key class, or null if none may come.
	 */
	@Nullable PatternCandidate keyCandidate(int key, int keyOptionId) {
		ObjectProgress object = (ObjectProgress) progress;
		WordTrie barred = object.taken().trie();
		Set<Object> barredKeys = barredValues.isEmpty() ? Set.of() : new LinkedHashSet<>();
		barredValues.forEach((barredValue) -> barredKeys.addAll(((Map<?, ?>) barredValue).keySet()));
		for (Object barredKey : barredKeys) {
			String text = (String) barredKey;
			if (object.rule().keyOf(text) == key && !object.taken().trie().contains(text)
					&& memberSteps(key, text).isEmpty()) {
				barred = barred.with(text);
			}
		}
		return PatternCandidate.start(((ObjectRule.KeyClass) object.rule().keys[key]).language(), barred, keyOptionId);
	}

	/** One way for a candidate to take its next member, and what that value must be. */
	record MemberStep(ContainerCandidate candidate, Move move, ValueConstraint constraint) {
	}

}

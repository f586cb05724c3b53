package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Progress.Move;
import org.jspecify.annotations.Nullable;

/**
 * One live alternative of an open container, with what {@code uniqueItems} adds to it.
 * <p>
 * A container that must differ from earlier values keeps as <em>rivals</em> those that
 * agree with it so far. Before each member it works out which values would leave it no
 * way to differ, and bars them from that member, which does the same in turn. So a repeat
 * is refused at the last byte that could have avoided it, and never at a closing bracket
 * with no way on.
 *
 * @param owner which of the enclosing slot's wishes this serves
 * @param rivals lists or maps
 * @param items the items so far, if they must differ from each other
 */
record Branch(Progress progress, int owner, List<?> rivals, ValueSet items) {

	boolean canClose() {
		if (!progress.canClose()) {
			return false;
		}
		for (Object rival : rivals) {
			if (((rival instanceof List<?> list) ? list.size() : ((Map<?, ?>) rival).size()) == progress.count()) {
				return false;
			}
		}
		return true;
	}

	boolean hasUniqueItems() {
		return progress.rule() instanceof ArrayRule array && array.unique;
	}

	/**
	 * @param key null in an array
	 * @param value present wherever it is captured
	 */
	Branch after(Move move, @Nullable String key, @Nullable Object value) {
		if (value == null) {
			return new Branch(move.next(), owner, rivals, items);
		}
		return new Branch(move.next(), owner,
				rivals.isEmpty() ? rivals
						: rivals.stream().filter((rival) -> value.equals(memberOf(rival, key))).toList(),
				hasUniqueItems() ? items.with(value) : items);
	}

	private @Nullable Object memberOf(Object rival, @Nullable String key) {
		if (rival instanceof List<?> list) {
			return (progress.count() < list.size()) ? list.get(progress.count()) : null;
		}
		return (key == null) ? null : ((Map<?, ?>) rival).get(key);
	}

	/** The ways to write the next item. */
	List<Step> itemSteps() {
		return steps(((ArrayProgress) progress).moves(), null);
	}

	/** The ways to write the value of a key; see {@link ObjectProgress#moves}. */
	List<Step> memberSteps(int key, @Nullable String text) {
		return steps(((ObjectProgress) progress).moves(key, text), text);
	}

	private List<Step> steps(List<Move> moves, @Nullable String key) {
		WorkBudget.charge((2L + rivals.size()) * moves.size());
		List<Step> steps = new ArrayList<>(moves.size());
		for (Move move : moves) {
			Wish wish = new Wish(move.value(), rivals.isEmpty() ? items : barredValues(move, key));
			if (wish.barred().isEmpty() || wish.canBeMet()) {
				steps.add(new Step(this, move, wish));
			}
		}
		return steps;
	}

	private ValueSet barredValues(Move move, @Nullable String key) {
		Map<Object, List<Object>> byMember = new LinkedHashMap<>();
		for (Object rival : rivals) {
			Object member = memberOf(rival, key);
			if (member != null) {
				byMember.computeIfAbsent(member, (_) -> new ArrayList<>()).add(rival);
			}
		}
		ValueSet barred = items;
		for (Map.Entry<Object, List<Object>> group : byMember.entrySet()) {
			boolean fatal = !new Branch(progress, owner, group.getValue(), items).after(move, key, group.getKey())
				.canFinish();
			barred = fatal ? barred.with(group.getKey()) : barred;
		}
		return barred;
	}

	boolean canFinish() {
		if (rivals.isEmpty() || canClose()) {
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
		for (int key = rivals.isEmpty() ? -1 : open.nextSetBit(0); key >= 0; key = open.nextSetBit(key + 1)) {
			open.set(key, isOpen(object, key));
		}
		return open;
	}

	private boolean isOpen(ObjectProgress object, int key) {
		if (key < object.rule().nameCount()) {
			return !memberSteps(key, object.rule().names.word(key)).isEmpty();
		}
		return object.supplyOf(key) == Integer.MAX_VALUE || classStrand(key, 0) != null;
	}

	/** The strand for the keys of an open class that may come next, if any may. */
	@Nullable PatternStrand classStrand(int key, int strandOwner) {
		ObjectProgress object = (ObjectProgress) progress;
		WordTrie barred = object.taken().trie();
		Set<Object> rivalKeys = rivals.isEmpty() ? Set.of() : new LinkedHashSet<>();
		rivals.forEach((rival) -> rivalKeys.addAll(((Map<?, ?>) rival).keySet()));
		for (Object rivalKey : rivalKeys) {
			String text = (String) rivalKey;
			if (object.rule().keyOf(text) == key && !object.taken().trie().contains(text)
					&& memberSteps(key, text).isEmpty()) {
				barred = barred.with(text);
			}
		}
		return PatternStrand.start(((ObjectRule.KeyClass) object.rule().keys[key]).language(), barred, strandOwner);
	}

	/** A move of a branch, and what its value must be. */
	record Step(Branch branch, Move move, Wish wish) {
	}

}

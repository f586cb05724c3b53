package dev.formwork.grammar;

import java.math.BigDecimal;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.NumberSet;

/** Values that another must differ from. Adding one leaves the old set as it was. */
record ValueSet(WordTrie wordTrie, PersistentList<String> words, NumberSet numbers, PersistentList<Object> others) {

	static final ValueSet EMPTY = new ValueSet(WordTrie.EMPTY, PersistentList.empty(), NumberSet.EMPTY,
			PersistentList.empty());

	ValueSet with(Object value) {
		return switch (value) {
			case String word -> new ValueSet(wordTrie.with(word), words.plus(word), numbers, others);
			case BigDecimal number -> new ValueSet(wordTrie, words, numbers.with(number), others);
			default -> new ValueSet(wordTrie, words, numbers, others.plus(value));
		};
	}

	/** The strings among these values, and the words of a sorted list. */
	WordTrie wordsAnd(WordTrie listed) {
		return words.isEmpty() ? listed : wordTrie.withAll(listed);
	}

	boolean isEmpty() {
		return words.isEmpty() && numbers.isEmpty() && others.isEmpty();
	}

	<T> List<T> ofType(Class<T> type) {
		if (others.isEmpty()) {
			return List.of();
		}
		List<Object> all = others.toList();
		WorkBudget.charge(all.size());
		return all.stream().filter(type::isInstance).map(type::cast).toList();
	}

}

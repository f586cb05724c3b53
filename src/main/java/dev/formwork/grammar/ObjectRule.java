package dev.formwork.grammar;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.ObjectShape;
import org.jspecify.annotations.Nullable;

/**
 * One alternative for an object.
 * <p>
 * Its <em>keys</em> are numbered, so that sets of them are bit sets. First come the
 * <em>names</em>, the keys that the schema mentions, in sorted order. Then come the
 * <em>key classes</em> into which {@link KeyPartition} divides all other keys. With the
 * properties {@code b} and {@code a} and the pattern {@code ^x-}, key 0 is {@code a}, key
 * 1 is {@code b}, key 2 is whatever starts with {@code x-}, and key 3 is the rest.
 * <p>
 * {@link ObjectShape.Breach Breaches} are numbered too, and a set of them is an int. A
 * member <em>satisfies</em> a breach if its value fails that breach's rules.
 */
final class ObjectRule implements ContainerRule {

	final ObjectShape shape;

	final WordTrie names;

	final Key[] keys;

	/**
	 * Under the schema's key order, the numbers of all names as they must come; a name
	 * that is skipped cannot come later. Null under the other key orders.
	 */
	final int @Nullable [] order;

	/**
	 * Under the flexible key order, the required names that keep their order among
	 * themselves. None of them can be skipped, so any set of members can be arranged to
	 * fit. The sequence therefore has no bearing on whether or how cheaply an object can
	 * finish.
	 */
	final int[] sequence;

	final BitSet inSequence = new BitSet();

	/** The most names that one name implies. */
	final int mostImplied;

	final BitSet required = new BitSet();

	/** The keys that are not excluded by {@link #closed} and have some valid value. */
	final BitSet usable = new BitSet();

	/** The names that imply one that is not usable. */
	final BitSet implyingUnusable = new BitSet();

	final int allBreaches;

	final int separator;

	/**
	 * Whether undeclared keys are left out. The compiler clears it if they are needed.
	 */
	boolean closed;

	private final WorkBudget budget;

	private long cost = Cost.NEVER;

	ObjectRule(ObjectShape shape, WordTrie names, Key[] keys, int @Nullable [] order, int[] sequence, int breaches,
			int separator, WorkBudget budget) {
		this.shape = shape;
		this.names = names;
		this.keys = keys;
		this.order = order;
		this.sequence = sequence;
		Arrays.stream(sequence).forEach(inSequence::set);
		this.mostImplied = IntStream.range(0, names.to).map((key) -> impliedBy(key).cardinality()).max().orElse(0);
		this.allBreaches = (1 << breaches) - 1;
		this.separator = separator;
		this.budget = budget;
		for (String name : shape.required()) {
			// A name that cannot be spelled gets a number that is never usable.
			int key = names.indexOf(name);
			if (key >= 0) {
				required.or(impliedBy(key));
			}
			required.set((key < 0) ? keys.length : key);
		}
	}

	BitSet impliedBy(int key) {
		return (keys[key] instanceof Name name && name.implied() != null) ? name.implied() : ObjectProgress.NO_KEYS;
	}

	int nameCount() {
		return names.to;
	}

	/** The number of the name or class of this key, or -1 if it may not appear. */
	int keyOf(String text) {
		int name = names.indexOf(text);
		for (int key = nameCount(); name < 0 && key < keys.length; key++) {
			if (((KeyClass) keys[key]).language().contains(text)) {
				return key;
			}
		}
		return Math.max(name, -1);
	}

	/** Whether finishing an object can take keys that are not required. */
	boolean needsOptionalKeys() {
		return allBreaches != 0 || shape.min() > shape.required().size();
	}

	@Override
	public long updateCost() {
		budget.spend((long) keys.length * (2 + (long) allBreaches * Integer.bitCount(allBreaches)));
		for (int key = 0; key < keys.length; key++) {
			boolean offered = !closed || !(keys[key] instanceof KeyClass others) || others.declared();
			usable.set(key, offered && cheapestMember(key) < Cost.NEVER);
		}
		if (mostImplied > 0) {
			findNamesImplyingUnusable();
		}
		ObjectProgress start = start();
		cost = Cost.sum(start.cost(), start.canClose() ? 1 : 1 - separator);
		return cost;
	}

	private void findNamesImplyingUnusable() {
		// The number after the last key stands for names that cannot be spelled.
		BitSet unusable = new BitSet();
		unusable.set(0, keys.length + 1);
		unusable.andNot(usable);
		for (int key = 0; key < nameCount(); key++) {
			budget.spend(impliedBy(key).length() / 512);
			implyingUnusable.set(key, impliedBy(key).intersects(unusable));
		}
	}

	/** The shortest member with this key, and the comma before it. */
	long cheapestMember(int key) {
		long least = Cost.NEVER;
		for (ValueOption value : keys[key].values()) {
			least = Math.min(least, memberCost(key, value));
		}
		return least;
	}

	long memberCost(int key, ValueOption value) {
		return Cost.sum(keys[key].length() + 2L * separator, value.rule().cost);
	}

	@Override
	public long cost() {
		return cost;
	}

	@Override
	public boolean readsMembersInSeveralWays() {
		return allBreaches != 0;
	}

	@Override
	public ObjectProgress start() {
		return new ObjectProgress(this, 0, allBreaches, ObjectProgress.NO_KEYS, required, 0, new TakenKeys(names),
				Map.of());
	}

	@Override
	public Stream<ValueRule> members() {
		return rulesOf(IntStream.range(0, keys.length));
	}

	@Override
	public Stream<ValueRule> neededMembers() {
		return needsOptionalKeys() ? members() : rulesOf(required.stream().filter((key) -> key < keys.length));
	}

	private Stream<ValueRule> rulesOf(IntStream numbers) {
		return numbers.boxed().flatMap((key) -> keys[key].values().stream()).map(ValueOption::rule);
	}

	@Override
	public ObjectRule withMembers(UnaryOperator<ValueRule> replacement, WorkBudget budget) {
		Key[] replaced = new Key[keys.length];
		for (int key = 0; key < keys.length; key++) {
			List<ValueOption> values = keys[key].values()
				.stream()
				.map((value) -> new ValueOption(replacement.apply(value.rule()), value.breaches()))
				.toList();
			replaced[key] = switch (keys[key]) {
				case Name name -> new Name(name.length(), values, name.position(), name.implied());
				case KeyClass others ->
					new KeyClass(others.length(), values, others.language(), others.size(), others.declared());
			};
		}
		ObjectRule copy = new ObjectRule(shape, names, replaced, order, sequence, Integer.bitCount(allBreaches),
				separator, budget);
		copy.closed = closed;
		return copy;
	}

	sealed interface Key {

		/** The length of the key's shortest spelling, with its quotes. */
		int length();

		List<ValueOption> values();

	}

	/**
	 * A key that the schema mentions.
	 *
	 * @param position its place in the rule's order, if there is one
	 * @param implied every name that must come with this one, directly or not
	 */
	record Name(int length, List<ValueOption> values, int position, @Nullable BitSet implied) implements Key {
	}

	/**
	 * Other keys, to all of which the same rules apply.
	 *
	 * @param size how many there are besides the names; {@link Integer#MAX_VALUE} if no
	 * object could use them up
	 * @param declared whether {@code patternProperties} mentions these keys
	 */
	record KeyClass(int length, List<ValueOption> values, Language language, int size,
			boolean declared) implements Key {
	}

	/** A way to write a key's value, and the breaches that it satisfies. */
	record ValueOption(ValueRule rule, int breaches) {
	}

}

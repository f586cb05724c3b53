package dev.formwork.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * A set of arrays.
 *
 * @param rest what the items after the prefix satisfy
 * @param max {@link Integer#MAX_VALUE} if there is none
 * @param unique the keyword that forbids equal items, if any
 * @param repeating the keyword whose negation demands equal items, if any
 * @param hasDuplicates known if the shape holds a single array
 */
public record ArrayShape(List<Node> prefix, Node rest, int min, int max, Set<Quota> quotas, @Nullable Origin unique,
		@Nullable Origin repeating, @Nullable Boolean hasDuplicates) {

	public static final ArrayShape ANY = ofItems(List.of(), Node.ANYTHING);

	static ArrayShape ofItems(List<Node> prefix, Node rest) {
		return new ArrayShape(prefix, rest, 0, Integer.MAX_VALUE, Set.of(), null, null, null);
	}

	static ArrayShape ofSize(int min, int max) {
		return new ArrayShape(List.of(), Node.ANYTHING, min, max, Set.of(), null, null, null);
	}

	static ArrayShape of(Quota quota) {
		if (quota.min() == 0 && quota.max() == Integer.MAX_VALUE) {
			return ANY;
		}
		return new ArrayShape(List.of(), Node.ANYTHING, 0, Integer.MAX_VALUE, Set.of(quota), null, null, null);
	}

	static ArrayShape ofDuplicates(@Nullable Origin unique, @Nullable Origin repeating, @Nullable Boolean known) {
		return new ArrayShape(List.of(), Node.ANYTHING, (repeating == null) ? 0 : 2, Integer.MAX_VALUE, Set.of(),
				unique, repeating, known);
	}

	public Node itemAt(int index) {
		return (index < prefix.size()) ? prefix.get(index) : rest;
	}

	ArrayShape and(ArrayShape other, Nodes nodes) {
		List<Node> items = new ArrayList<>();
		for (int i = 0; i < Math.max(prefix.size(), other.prefix.size()); i++) {
			items.add(nodes.and(itemAt(i), other.itemAt(i)));
		}
		Node bothRest = nodes.and(rest, other.rest);
		int bothMax = Math.min(max, other.max);
		return new ArrayShape(items, bothRest, Math.max(min, other.min),
				(bothRest == Node.NOTHING) ? Math.min(bothMax, items.size()) : bothMax,
				Sets.union(quotas, other.quotas), (unique != null) ? unique : other.unique,
				(repeating != null) ? repeating : other.repeating,
				(hasDuplicates != null) ? hasDuplicates : other.hasDuplicates);
	}

	/**
	 * Whether the counts or the demands for duplicates conflict, whatever the items are.
	 */
	boolean contradictsItself() {
		boolean repeats = repeating != null || Boolean.TRUE.equals(hasDuplicates);
		boolean distinct = unique != null || Boolean.FALSE.equals(hasDuplicates);
		return min > max || (repeats && distinct) || quotas.stream()
			.anyMatch((quota) -> quota.min() > Math.min(quota.max(), Math.max(0, max - quota.from())));
	}

	/**
	 * A demand that between {@code min} and {@code max} of the items from index
	 * {@code from} on satisfy {@code item}. It comes from {@code contains}, or from a
	 * negated schema for all items, which at least one of them must then fail.
	 */
	public record Quota(int from, Node item, int min, int max, Origin origin) {
	}

}

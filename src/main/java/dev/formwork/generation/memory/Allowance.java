package dev.formwork.generation.memory;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.support.Internal;

/**
 * One model's share of the memory for KV caches, in bytes.
 *
 * @param sequences what its running sequences may take
 * @param total what all its caches may take together
 */
@Internal
public record Allowance(long sequences, long total) {

	/**
	 * Divides memory between models in three rounds. First each model's oldest sequence
	 * gets all that it needs or nothing, in order of age, so that one always makes
	 * progress. Then their other sequences share what is left, and last their prefix
	 * caches.
	 */
	static List<Allowance> divide(long bytes, List<Demand> demands) {
		long[] essential = new long[demands.size()];
		long left = bytes;
		for (int i : indexes(demands.size(), (a, b) -> Long.signum(demands.get(a).since() - demands.get(b).since()))) {
			essential[i] = (demands.get(i).essential() <= left) ? demands.get(i).essential() : 0;
			left -= essential[i];
		}
		long[] others = maxMinShares(left,
				IntStream.range(0, demands.size())
					.mapToLong((i) -> demands.get(i).sequences() - essential[i])
					.toArray());
		for (long share : others) {
			left -= share;
		}
		long[] reusable = maxMinShares(left, demands.stream().mapToLong(Demand::reusable).toArray());
		return IntStream.range(0, demands.size())
			.mapToObj((i) -> new Allowance(essential[i] + others[i], essential[i] + others[i] + reusable[i]))
			.toList();
	}

	/** Equal shares, with what one does not want divided between the others. */
	private static long[] maxMinShares(long bytes, long[] wanted) {
		long[] shares = new long[wanted.length];
		long left = Math.max(0, bytes);
		int unserved = wanted.length;
		for (int i : indexes(wanted.length, Comparator.comparingLong((index) -> wanted[index]))) {
			shares[i] = Math.min(wanted[i], left / unserved--);
			left -= shares[i];
		}
		return shares;
	}

	private static List<Integer> indexes(int count, Comparator<Integer> order) {
		return IntStream.range(0, count).boxed().sorted(order).toList();
	}

}

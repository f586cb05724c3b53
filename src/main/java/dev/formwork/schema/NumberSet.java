package dev.formwork.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of numbers that grows in logarithmic time: the items of an array that
 * later ones must differ from. It answers what a {@link NumberShape} asks of its barred
 * values without going through them, so that the thousandth item costs what the first
 * does.
 */
@Internal
public final class NumberSet extends AbstractSet<BigDecimal> {

	public static final NumberSet EMPTY = new NumberSet(Side.EMPTY, Side.EMPTY, 0);

	/** Zero is on both sides, so that {@link #mirrored()} need only swap them. */
	private final Side positive;

	private final Side negative;

	private final int size;

	private NumberSet(Side positive, Side negative, int size) {
		this.positive = positive;
		this.negative = negative;
		this.size = size;
	}

	/**
	 * @param number without trailing zeros
	 */
	public NumberSet with(BigDecimal number) {
		return contains(number) ? this : new NumberSet((number.signum() >= 0) ? positive.with(number) : positive,
				(number.signum() <= 0) ? negative.with(number.negate()) : negative, size + 1);
	}

	NumberSet mirrored() {
		return new NumberSet(negative, positive, size);
	}

	/** Among these magnitudes are the largest, and the one with the most decimals. */
	Stream<BigDecimal> extremes() {
		return Stream.of(positive.largest, positive.finest, negative.largest, negative.finest);
	}

	/**
	 * Steps over the members that follow each other from {@code start}, where that is
	 * quick. The result may still be a member.
	 * @param start a multiple of {@code step}
	 */
	BigDecimal skipRun(BigDecimal start, BigDecimal step) {
		if (start.signum() < 0 || !isWhole(step) || positive.divisor.mod(step.toBigInteger()).signum() != 0) {
			return start;
		}
		// All whole members are multiples of the step. So the run reaches a member if its
		// distance from the start, in steps, is the number of members between them.
		int below = Tree.countBelow(positive.whole, start);
		BigDecimal after = start;
		int before = 0;
		for (Tree node = positive.whole; node != null;) {
			int between = before + Tree.sizeOf(node.left) - below;
			if (between < 0 || node.value.compareTo(start.add(step.multiply(BigDecimal.valueOf(between)))) == 0) {
				after = (between < 0) ? after : node.value.add(step);
				before += Tree.sizeOf(node.left) + 1;
				node = node.right;
			}
			else {
				node = node.left;
			}
		}
		return after;
	}

	private static boolean isWhole(BigDecimal number) {
		return number.scale() <= 0;
	}

	@Override
	public boolean contains(@Nullable Object other) {
		return other instanceof BigDecimal number
				&& ((number.signum() >= 0) ? positive : negative).contains(number.abs());
	}

	@Override
	public int size() {
		return size;
	}

	@Override
	public Iterator<BigDecimal> iterator() {
		return Stream
			.concat(positive.stream(),
					negative.stream().filter((magnitude) -> magnitude.signum() > 0).map(BigDecimal::negate))
			.iterator();
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return super.equals(other);
	}

	/** The sum of the members' hash codes, as for any set. That of zero is 0. */
	@Override
	public int hashCode() {
		return positive.hash + negative.negatedHash;
	}

	/**
	 * The magnitudes of the members of one sign.
	 *
	 * @param divisor the greatest common divisor of the whole ones
	 * @param finest the one with the most decimals
	 */
	private record Side(@Nullable Tree whole, @Nullable Tree fractional, BigInteger divisor, BigDecimal largest,
			BigDecimal finest, int hash, int negatedHash) {

		static final Side EMPTY = new Side(null, null, BigInteger.ZERO, BigDecimal.ZERO, BigDecimal.ZERO, 0, 0);

		Side with(BigDecimal magnitude) {
			boolean isWhole = isWhole(magnitude);
			return new Side(isWhole ? Tree.with(whole, magnitude) : whole,
					isWhole ? fractional : Tree.with(fractional, magnitude),
					isWhole ? divisor.gcd(magnitude.toBigInteger()) : divisor, largest.max(magnitude),
					(magnitude.scale() > finest.scale()) ? magnitude : finest, hash + magnitude.hashCode(),
					negatedHash + magnitude.negate().hashCode());
		}

		boolean contains(BigDecimal magnitude) {
			Tree node = isWhole(magnitude) ? whole : fractional;
			while (node != null && node.value.compareTo(magnitude) != 0) {
				node = (magnitude.compareTo(node.value) < 0) ? node.left : node.right;
			}
			return node != null;
		}

		Stream<BigDecimal> stream() {
			Stream.Builder<BigDecimal> all = Stream.builder();
			Tree.addAll(whole, all);
			Tree.addAll(fractional, all);
			return all.build();
		}

	}

	/** A persistent treap: a search tree that random priorities keep balanced. */
	private record Tree(BigDecimal value, int priority, @Nullable Tree left, @Nullable Tree right, int size) {

		static int sizeOf(@Nullable Tree tree) {
			return (tree == null) ? 0 : tree.size;
		}

		static Tree with(@Nullable Tree tree, BigDecimal value) {
			if (tree == null) {
				return new Tree(value, ThreadLocalRandom.current().nextInt(), null, null, 1);
			}
			if (value.compareTo(tree.value) < 0) {
				Tree left = with(tree.left, value);
				return (left.priority <= tree.priority) ? tree.over(left, tree.right)
						: left.over(left.left, tree.over(left.right, tree.right));
			}
			Tree right = with(tree.right, value);
			return (right.priority <= tree.priority) ? tree.over(tree.left, right)
					: right.over(tree.over(tree.left, right.left), right.right);
		}

		private Tree over(@Nullable Tree left, @Nullable Tree right) {
			return new Tree(value, priority, left, right, 1 + sizeOf(left) + sizeOf(right));
		}

		static int countBelow(@Nullable Tree tree, BigDecimal bound) {
			return (tree == null) ? 0 : (tree.value.compareTo(bound) < 0)
					? sizeOf(tree.left) + 1 + countBelow(tree.right, bound) : countBelow(tree.left, bound);
		}

		static void addAll(@Nullable Tree tree, Stream.Builder<BigDecimal> all) {
			if (tree != null) {
				addAll(tree.left, all);
				all.add(tree.value);
				addAll(tree.right, all);
			}
		}

	}

}

package dev.formwork.cfg;

import java.util.List;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * All that may follow a symbol that is being read: a node of a graph-structured stack. It
 * knows nothing of where in a text it was made, and the {@link Chart} keeps one of each,
 * so equal futures are the same object. It does not change once the chart has handed it
 * out.
 */
final class Frame {

	/** Follows the whole text. */
	static final Frame ACCEPT = new Frame(1, 0, null, Rules.END);

	/** Computed from the structure, so that nothing depends on what a cache has kept. */
	final int hash;

	/** Roughly how many calls this frame and those below it keep alive. */
	final int weight;

	/**
	 * Null unless the symbol is left-recursive, in which case the returns have a cycle.
	 */
	final @Nullable Recursion recursion;

	/** Only for a left-recursive symbol. */
	final int symbol;

	List<Return> returns = List.of();

	/** The bytes of the shortest text that may follow, and the way to it. */
	int distance;

	@Nullable Return nearest;

	Frame(int hash, int weight, @Nullable Recursion recursion, int symbol) {
		this.hash = hash;
		this.weight = weight;
		this.recursion = recursion;
		this.symbol = symbol;
		this.distance = (weight == 0) ? 0 : Rules.NEVER;
	}

	/**
	 * Takes this way to the end if it is shorter than the present one, and returns
	 * whether it is.
	 */
	boolean offer(Return way, Rules rules) {
		int distance = Rules.sum(rules.restAt[way.position()], way.frame().distance);
		if (distance >= this.distance) {
			return false;
		}
		this.distance = distance;
		this.nearest = way;
		return true;
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	public boolean equals(@Nullable Object other) {
		return this == other;
	}

	@Override
	public int hashCode() {
		return this.hash;
	}

	/**
	 * One way on: the rest of a production, and then what follows that production's
	 * nonterminal.
	 */
	record Return(int position, Frame frame) implements Comparable<Return> {

		@Override
		public int hashCode() {
			return Long.hashCode((this.position * 31L + this.frame.hash) * 0x9E3779B97F4A7C15L);
		}

		@Override
		public boolean equals(@Nullable Object other) {
			return other instanceof Return way && this.position == way.position && this.frame.equals(way.frame);
		}

		@Override
		public int compareTo(Return other) {
			return (this.position != other.position) ? Integer.compare(this.position, other.position)
					: Integer.compare(this.frame.hash, other.frame.hash);
		}

	}

	/** A symbol that may be read next, and the way on after it. */
	record Call(int symbol, Return then) {
	}

	/** The calls that lead into one left-recursive component from outside it. */
	record Recursion(Set<Call> calls) {
	}

}

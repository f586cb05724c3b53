package dev.formwork.cfg;

import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

import org.jspecify.annotations.Nullable;

/**
 * A grammar as plain productions in tables. Terminals and nonterminals are
 * <em>symbols</em> with one numbering. The productions lie end to end in one array, each
 * followed by {@link #END}, so a <em>position</em> in that array is a production with a
 * dot in it.
 * <p>
 * A nonterminal's <em>left corners</em> are the positions of the symbols that its text
 * can begin with. A <em>component</em> is a set of symbols that are all left corners of
 * each other, directly or not. Those of left-recursive rules have several members or a
 * loop. Components are numbered so that a symbol's is above those of its left corners.
 */
final class Rules {

	static final int END = -1;

	/** A position at which nothing is left to read. */
	static final int DONE = 0;

	static final int NEVER = Integer.MAX_VALUE;

	/** By position: the symbol after the dot, or {@link #END}. */
	final int[] symbolAt;

	/** By position: the nonterminal whose production it is in. */
	final int[] ownerAt;

	/** By position: the bytes of the shortest text for the rest of its production. */
	final int[] restAt;

	/** By symbol; null for a nonterminal. */
	final @Nullable Terminal[] terminals;

	/** By symbol: the name of the rule that it is, or is written in. */
	final String[] names;

	/** By symbol: the bytes of its shortest text. */
	final int[] shortest;

	/** By nonterminal: where the production of its shortest text begins. */
	final int[] shortestProduction;

	final int[][] leftCorners;

	final int[] componentOf;

	/** By component. */
	final int[][] members;

	/** By symbol: the left corners in its own component at which it stands. */
	final int[][] recursiveUses;

	/**
	 * @param productions each is a nonterminal, followed by the symbols that it may stand
	 * for
	 */
	Rules(List<int[]> productions, @Nullable Terminal[] terminals, String[] names) {
		int size = 1 + productions.stream().mapToInt((production) -> production.length).sum();
		this.terminals = terminals;
		this.names = names;
		this.symbolAt = new int[size];
		this.ownerAt = new int[size];
		this.symbolAt[DONE] = END;
		int[] starts = new int[productions.size()];
		for (int i = 0, position = 1; i < starts.length; i++) {
			int[] production = productions.get(i);
			starts[i] = position;
			System.arraycopy(production, 1, this.symbolAt, position, production.length - 1);
			Arrays.fill(this.ownerAt, position, position + production.length, production[0]);
			position += production.length;
			this.symbolAt[position - 1] = END;
		}
		this.shortest = new int[names.length];
		this.shortestProduction = new int[names.length];
		findShortest(starts);
		this.restAt = new int[size];
		for (int position = size - 1; position > DONE; position--) {
			int symbol = this.symbolAt[position];
			this.restAt[position] = (symbol == END) ? 0 : sum(this.shortest[symbol], this.restAt[position + 1]);
		}
		int[] corners = findLeftCorners(starts);
		this.leftCorners = groupBy(corners, (position) -> this.ownerAt[position], names.length);
		this.componentOf = StrongComponents.of(names.length,
				(symbol) -> Arrays.stream(this.leftCorners[symbol])
					.map((position) -> this.symbolAt[position])
					.toArray());
		this.members = groupBy(IntStream.range(0, names.length).toArray(), (symbol) -> this.componentOf[symbol],
				names.length);
		this.recursiveUses = groupBy(Arrays.stream(corners).filter(this::isRecursiveCorner).toArray(),
				(position) -> this.symbolAt[position], names.length);
	}

	/**
	 * Lengths that are too great stay just below {@link #NEVER}, which is for no text at
	 * all.
	 */
	static int sum(int one, int other) {
		return (one == NEVER || other == NEVER) ? NEVER : (int) Math.min((long) one + other, NEVER - 1);
	}

	/**
	 * Knuth's generalisation of Dijkstra's algorithm: a production's length is known once
	 * those of all its symbols are.
	 */
	private void findShortest(int[] starts) {
		Arrays.fill(this.shortest, NEVER);
		int[] startAt = new int[this.symbolAt.length];
		int[] unknown = new int[this.symbolAt.length];
		int[] lengths = new int[this.symbolAt.length];
		// An entry is a production's length, and then where it begins.
		PriorityQueue<Long> known = new PriorityQueue<>();
		for (int start : starts) {
			for (int position = start; this.symbolAt[position] != END; position++) {
				Terminal terminal = this.terminals[this.symbolAt[position]];
				startAt[position] = start;
				unknown[start] += (terminal == null) ? 1 : 0;
				lengths[start] = sum(lengths[start], (terminal == null) ? 0 : terminal.shortest);
			}
			if (unknown[start] == 0) {
				known.add((long) lengths[start] << 32 | start);
			}
		}
		int[][] uses = groupBy(IntStream.range(0, startAt.length).filter((position) -> startAt[position] > 0).toArray(),
				(position) -> this.symbolAt[position], this.shortest.length);
		while (!known.isEmpty()) {
			int start = (int) (long) known.poll();
			int symbol = this.ownerAt[start];
			if (lengths[start] < this.shortest[symbol]) {
				this.shortest[symbol] = lengths[start];
				this.shortestProduction[symbol] = start;
				for (int position : uses[symbol]) {
					int user = startAt[position];
					lengths[user] = sum(lengths[user], lengths[start]);
					if (--unknown[user] == 0) {
						known.add((long) lengths[user] << 32 | user);
					}
				}
			}
		}
		for (int symbol = 0; symbol < this.shortest.length; symbol++) {
			Terminal terminal = this.terminals[symbol];
			this.shortest[symbol] = (terminal != null) ? terminal.shortest : this.shortest[symbol];
		}
	}

	private int[] findLeftCorners(int[] starts) {
		IntStream.Builder corners = IntStream.builder();
		for (int start : starts) {
			for (int position = start; this.symbolAt[position] != END
					&& (position == start || isNullable(this.symbolAt[position - 1])); position++) {
				corners.add(position);
			}
		}
		return corners.build().toArray();
	}

	private static int[][] groupBy(int[] values, IntUnaryOperator groupOf, int groups) {
		int[] sizes = new int[groups];
		Arrays.stream(values).forEach((value) -> sizes[groupOf.applyAsInt(value)]++);
		int[][] grouped = new int[groups][];
		Arrays.setAll(grouped, (group) -> new int[sizes[group]]);
		for (int i = values.length - 1; i >= 0; i--) {
			int group = groupOf.applyAsInt(values[i]);
			grouped[group][--sizes[group]] = values[i];
		}
		return grouped;
	}

	boolean isNullable(int symbol) {
		return this.shortest[symbol] == 0;
	}

	boolean isRecursiveCorner(int position) {
		return this.componentOf[this.symbolAt[position]] == this.componentOf[this.ownerAt[position]];
	}

	boolean isLeftRecursive(int symbol) {
		return this.recursiveUses[symbol].length > 0;
	}

	/**
	 * The position after a symbol. All ends of productions are the same one, so that
	 * equal futures compare as equal.
	 */
	int after(int position) {
		return (this.symbolAt[position + 1] == END) ? DONE : position + 1;
	}

	long sizeInBytes() {
		return 20L * this.symbolAt.length + 100L * this.names.length;
	}

}

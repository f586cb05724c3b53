package dev.formwork.automaton;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Hopcroft's algorithm for minimising a DFA. It starts with two blocks, the accepting
 * states and the others, and splits a block whenever some symbol takes only part of it
 * into a <em>splitter</em> block. The blocks that remain are the minimal automaton's
 * states.
 * <p>
 * The states lie in one array in which each block is a run, and marking a state swaps it
 * to the front of its run. The result is numbered breadth first, and symbols with equal
 * columns are merged, so equal languages give equal tables.
 */
final class Minimizer {

	private final int[] members;

	private final int[] positions;

	private final int[] blockOf;

	private final int[] blockStart;

	private final int[] blockEnd;

	private final int[] marked;

	private final Deque<Integer> touched = new ArrayDeque<>();

	private final Deque<Integer> splitters = new ArrayDeque<>();

	private int blocks = 1;

	private Minimizer(int states) {
		members = new int[states];
		Arrays.setAll(members, (state) -> state);
		positions = members.clone();
		blockOf = new int[states];
		blockStart = new int[states];
		blockEnd = new int[states];
		blockEnd[0] = states;
		marked = new int[states];
	}

	/** The canonical automaton for a complete transition table that starts at state 0. */
	static Dfa minimize(Alphabet alphabet, int[] targets, boolean[] accepting) {
		int symbols = alphabet.size();
		Predecessors predecessors = new Predecessors(targets, symbols);
		int[] distances = predecessors.distancesTo(accepting);
		if (distances[0] == Dfa.NEVER) {
			return Dfa.NOTHING;
		}
		int[] blockOf = new Minimizer(accepting.length).refine(predecessors, symbols, accepting);
		int[] numbers = new int[accepting.length];
		Arrays.fill(numbers, Dfa.DEAD);
		numbers[blockOf[0]] = 0;
		List<Integer> kept = new ArrayList<>(List.of(0));
		for (int i = 0; i < kept.size(); i++) {
			for (int symbol = 0; symbol < symbols; symbol++) {
				int target = targets[kept.get(i) * symbols + symbol];
				if (distances[target] != Dfa.NEVER && numbers[blockOf[target]] == Dfa.DEAD) {
					numbers[blockOf[target]] = kept.size();
					kept.add(target);
				}
			}
		}
		int[][] columns = new int[symbols][kept.size()];
		boolean[] keptAccepting = new boolean[kept.size()];
		for (int state = 0; state < kept.size(); state++) {
			keptAccepting[state] = accepting[kept.get(state)];
			for (int symbol = 0; symbol < symbols; symbol++) {
				columns[symbol][state] = numbers[blockOf[targets[kept.get(state) * symbols + symbol]]];
			}
		}
		return withEqualColumnsMerged(alphabet, columns, keptAccepting);
	}

	private static Dfa withEqualColumnsMerged(Alphabet alphabet, int[][] columns, boolean[] accepting) {
		Map<Ints, Integer> distinct = new HashMap<>();
		int[] renumbering = new int[columns.length];
		Arrays.setAll(renumbering,
				(symbol) -> distinct.computeIfAbsent(new Ints(columns[symbol]), (_) -> distinct.size()));
		int[] targets = new int[accepting.length * distinct.size()];
		for (int symbol = 0; symbol < columns.length; symbol++) {
			for (int state = 0; state < accepting.length; state++) {
				targets[state * distinct.size() + renumbering[symbol]] = columns[symbol][state];
			}
		}
		return Dfa.of(alphabet.merged(renumbering), targets, accepting);
	}

	private int[] refine(Predecessors predecessors, int symbols, boolean[] accepting) {
		for (int state = 0; state < accepting.length; state++) {
			if (accepting[state]) {
				mark(state);
			}
		}
		split();
		int[] heads = new int[symbols];
		int[] links = new int[accepting.length * symbols];
		while (!splitters.isEmpty()) {
			int splitter = splitters.pop();
			Arrays.fill(heads, -1);
			for (int position = blockStart[splitter]; position < blockEnd[splitter]; position++) {
				for (int i = predecessors.from(members[position]); i < predecessors.to(members[position]); i++) {
					links[i] = heads[predecessors.symbol(i)];
					heads[predecessors.symbol(i)] = i;
				}
			}
			for (int head : heads) {
				for (int i = head; i >= 0; i = links[i]) {
					mark(predecessors.source(i));
				}
				split();
			}
		}
		return blockOf;
	}

	private void mark(int state) {
		int block = blockOf[state];
		if (marked[block] == 0) {
			touched.push(block);
		}
		int front = blockStart[block] + marked[block]++;
		int displaced = members[front];
		members[positions[state]] = displaced;
		positions[displaced] = positions[state];
		members[front] = state;
		positions[state] = front;
	}

	/** The smaller part of each block that is partly marked becomes a new splitter. */
	private void split() {
		while (!touched.isEmpty()) {
			int block = touched.pop();
			int middle = blockStart[block] + marked[block];
			marked[block] = 0;
			if (middle == blockEnd[block]) {
				continue;
			}
			int part = blocks++;
			boolean frontIsSmaller = middle - blockStart[block] <= blockEnd[block] - middle;
			blockStart[part] = frontIsSmaller ? blockStart[block] : middle;
			blockEnd[part] = frontIsSmaller ? middle : blockEnd[block];
			(frontIsSmaller ? blockStart : blockEnd)[block] = middle;
			for (int position = blockStart[part]; position < blockEnd[part]; position++) {
				blockOf[members[position]] = part;
			}
			splitters.push(part);
		}
	}

}

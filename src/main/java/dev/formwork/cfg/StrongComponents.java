package dev.formwork.cfg;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;

/** Tarjan's algorithm for the strongly connected components of a graph. */
final class StrongComponents {

	private static final int UNSEEN = 0;

	private static final int OPEN = -1;

	private final IntFunction<int[]> successors;

	private final int[] order;

	private final int[] components;

	private final Deque<Integer> open = new ArrayDeque<>();

	private int seen;

	private int closed;

	private StrongComponents(int nodes, IntFunction<int[]> successors) {
		this.successors = successors;
		this.order = new int[nodes];
		this.components = new int[nodes];
	}

	/**
	 * By node: its component, whose number is above those of all the others that it
	 * reaches.
	 */
	static int[] of(int nodes, IntFunction<int[]> successors) {
		StrongComponents search = new StrongComponents(nodes, successors);
		for (int node = 0; node < nodes; node++) {
			if (search.order[node] == UNSEEN) {
				search.visit(node);
			}
		}
		return search.components;
	}

	/**
	 * Returns the earliest open node that this one reaches, by its place in the order of
	 * the search.
	 */
	private int visit(int node) {
		this.order[node] = ++this.seen;
		this.components[node] = OPEN;
		this.open.push(node);
		int earliest = this.order[node];
		for (int next : this.successors.apply(node)) {
			if (this.order[next] == UNSEEN) {
				earliest = Math.min(earliest, visit(next));
			}
			else if (this.components[next] == OPEN) {
				earliest = Math.min(earliest, this.order[next]);
			}
		}
		if (earliest == this.order[node]) {
			while (this.components[node] == OPEN) {
				this.components[this.open.pop()] = this.closed;
			}
			this.closed++;
		}
		return earliest;
	}

}

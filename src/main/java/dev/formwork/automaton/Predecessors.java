package dev.formwork.automaton;

import java.util.Arrays;

/** A transition table read backwards: the transitions that enter each state. */
final class Predecessors {

	private final int symbols;

	private final int[] offsets;

	private final int[] transitions;

	Predecessors(int[] targets, int symbols) {
		this.symbols = symbols;
		this.offsets = new int[targets.length / symbols + 1];
		for (int target : targets) {
			if (target != Dfa.DEAD) {
				offsets[target]++;
			}
		}
		for (int state = 1; state < offsets.length; state++) {
			offsets[state] += offsets[state - 1];
		}
		this.transitions = new int[offsets[offsets.length - 1]];
		for (int transition = 0; transition < targets.length; transition++) {
			if (targets[transition] != Dfa.DEAD) {
				transitions[--offsets[targets[transition]]] = transition;
			}
		}
	}

	int from(int state) {
		return offsets[state];
	}

	int to(int state) {
		return offsets[state + 1];
	}

	int source(int index) {
		return transitions[index] / symbols;
	}

	int symbol(int index) {
		return transitions[index] % symbols;
	}

	/** Each state's distance to the nearest goal, or {@link Dfa#NEVER}. */
	int[] distancesTo(boolean[] goals) {
		int[] distances = new int[goals.length];
		Arrays.fill(distances, Dfa.NEVER);
		int[] queue = new int[goals.length];
		int size = 0;
		for (int state = 0; state < goals.length; state++) {
			if (goals[state]) {
				distances[state] = 0;
				queue[size++] = state;
			}
		}
		for (int head = 0; head < size; head++) {
			for (int i = from(queue[head]); i < to(queue[head]); i++) {
				if (distances[source(i)] == Dfa.NEVER) {
					distances[source(i)] = distances[queue[head]] + 1;
					queue[size++] = source(i);
				}
			}
		}
		return distances;
	}

}

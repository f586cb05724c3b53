package dev.formwork.span;

import java.util.Arrays;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;

/**
 * Finds, for every place where a span may begin, the shortest and the longest span from
 * there that belong to a language.
 * <p>
 * The plain way runs the automaton from each place, which takes quadratic time. Here all
 * the runs advance together, and two that reach the same state are merged, since they
 * accept at the same places from then on. No more runs are alive than the automaton has
 * states, and free text has one.
 * <p>
 * A run is named by its start, and a younger run merges into an older one. The lengths
 * are not part of the automaton, so each start is looked at twice. At the least length it
 * begins to wait for its run to accept. At the greatest, it asks where its run last did.
 */
final class SpanScan {

	private static final int NONE = -1;

	/** For the pass itself, and for the arrays below. */
	private static final int STEPS_PER_CHARACTER = 4;

	private final SpanIndex index;

	private final Language language;

	private final Dfa dfa;

	private final int minLength;

	/** By start: the run that it was merged into, and where. */
	private final int[] mergedInto;

	private final int[] mergedAt;

	/** By start: where its run last accepted before it was merged. */
	private final int[] lastEnd;

	/** By start: one of the starts that wait for its run. They form a ring. */
	private final int[] waiting;

	private final int[] nextWaiting;

	/** By start: the results, as lengths. */
	private final int[] shortest;

	private final int[] longest;

	/** The live runs, the oldest first, and their states. */
	private final int[] runs;

	private final int[] states;

	private int live;

	/** By state: the run that has reached it in this step. */
	private final int[] runInState;

	SpanScan(SpanIndex index, Language language) {
		int size = index.text.length;
		WorkBudget.charge((long) STEPS_PER_CHARACTER * size + language.dfa().states());
		this.index = index;
		this.language = language;
		this.dfa = language.dfa();
		this.minLength = Math.max(1, language.min());
		this.mergedInto = filled(size);
		this.mergedAt = new int[size];
		this.lastEnd = filled(size);
		this.waiting = filled(size);
		this.nextWaiting = new int[size];
		this.shortest = new int[size];
		this.longest = new int[size];
		this.runs = new int[dfa.states() + 1];
		this.states = new int[dfa.states() + 1];
		this.runInState = filled(dfa.states());
	}

	private static int[] filled(int size) {
		int[] values = new int[size];
		Arrays.fill(values, NONE);
		return values;
	}

	Spans run() {
		WorkBudget budget = WorkBudget.current();
		int size = index.text.length;
		for (int at = 0; at < size && !dfa.isEmpty(); at++) {
			budget.spend(live / 2);
			if (isStart(at - minLength)) {
				beginWaiting(at - minLength);
			}
			if (index.mayEnd.get(at)) {
				accept(at);
			}
			if (isStart(at - language.max())) {
				noteLongest(at - language.max());
			}
			if (isStart(at)) {
				runs[live] = at;
				states[live++] = dfa.start();
			}
			advance(at);
		}
		index.mayBegin.stream().filter((start) -> start >= size - language.max()).forEach(this::noteLongest);
		int[] starts = Arrays.stream(index.starts).filter((start) -> longest[start] >= minLength).toArray();
		return new Spans(index.text, language, starts, select(shortest, starts), select(longest, starts));
	}

	private static int[] select(int[] values, int[] places) {
		return Arrays.stream(places).map((place) -> values[place]).toArray();
	}

	private boolean isStart(int at) {
		return at >= 0 && index.mayBegin.get(at);
	}

	private void beginWaiting(int start) {
		int run = start;
		while (mergedInto[run] != NONE) {
			run = mergedInto[run];
		}
		nextWaiting[start] = start;
		addWaiting(run, start);
	}

	/** Two rings become one when a member of each takes the other's successor. */
	private void addWaiting(int run, int ring) {
		if (waiting[run] == NONE) {
			waiting[run] = ring;
		}
		else if (ring != NONE) {
			int successor = nextWaiting[ring];
			nextWaiting[ring] = nextWaiting[waiting[run]];
			nextWaiting[waiting[run]] = successor;
		}
	}

	private void accept(int at) {
		for (int i = 0; i < live; i++) {
			if (dfa.accepts(states[i])) {
				int run = runs[i];
				lastEnd[run] = at;
				for (int start = waiting[run]; start != NONE && shortest[start] == 0; start = nextWaiting[start]) {
					shortest[start] = at - start;
				}
				waiting[run] = NONE;
			}
		}
	}

	private void noteLongest(int start) {
		int end = lastEnd[start];
		for (int run = start; mergedInto[run] != NONE; run = mergedInto[run]) {
			int later = lastEnd[mergedInto[run]];
			end = (later >= mergedAt[run]) ? later : end;
		}
		longest[start] = end - start;
	}

	private void advance(int at) {
		int c = index.text[at];
		int kept = 0;
		for (int i = 0; i < live && c != WordBoundaries.EDGE; i++) {
			int run = runs[i];
			int state = dfa.next(states[i], c);
			if (state != Dfa.DEAD && runInState[state] == NONE) {
				runInState[state] = run;
				runs[kept] = run;
				states[kept++] = state;
			}
			else if (state != Dfa.DEAD) {
				mergedInto[run] = runInState[state];
				mergedAt[run] = at + 1;
				addWaiting(mergedInto[run], waiting[run]);
			}
		}
		live = kept;
		for (int i = 0; i < live; i++) {
			runInState[states[i]] = NONE;
		}
	}

}

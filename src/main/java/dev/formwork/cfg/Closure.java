package dev.formwork.cfg;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.Frame.Call;
import dev.formwork.cfg.Frame.Return;
import dev.formwork.cfg.syntax.GrammarException;

/**
 * Works out one {@link Column}: Earley's completion and prediction, on {@link Frame}s in
 * place of positions in the text.
 * <p>
 * It first follows the returns of the frame that has just been completed, up to the
 * symbols that may come next. Then it predicts those, component by component with the
 * callers first, so that all the calls of a symbol are known when its frame is made. A
 * symbol that may be empty is also stepped over, as Aycock and Horspool do.
 */
final class Closure {

	/**
	 * A text whose open rules hold more calls than this is refused, since they take
	 * memory until it ends.
	 */
	private static final int HEAVIEST_FRAME = 500_000;

	private static final int STEPS_PER_CALL = 6;

	private final Rules rules;

	private final Chart chart;

	private final WorkBudget budget = WorkBudget.current();

	/** By component. */
	private final TreeMap<Integer, Calls> pending = new TreeMap<>();

	private final List<Column.Expected> expected = new ArrayList<>();

	private boolean canEnd;

	/**
	 * That of the heaviest frame which the new ones lead to, and one for each call since.
	 */
	private int weight = 1;

	Closure(Rules rules, Chart chart) {
		this.rules = rules;
		this.chart = chart;
	}

	Column after(Frame completed, List<Terminal> ignored) {
		complete(completed);
		while (!this.pending.isEmpty()) {
			Map.Entry<Integer, Calls> next = this.pending.pollLastEntry();
			predict(this.rules.members[next.getKey()], next.getValue());
		}
		ignored.forEach((terminal) -> this.expected.add(new Column.Expected(terminal, completed, Rules.DONE)));
		return new Column(this.expected, this.canEnd);
	}

	private void complete(Frame completed) {
		Set<Return> seen = new HashSet<>();
		Deque<Return> open = new ArrayDeque<>(List.of(new Return(Rules.DONE, completed)));
		int heaviest = 0;
		while (!open.isEmpty()) {
			Return way = open.poll();
			this.budget.spend(STEPS_PER_CALL);
			if (!seen.add(way)) {
				continue;
			}
			if (way.position() == Rules.DONE) {
				this.canEnd |= way.frame().equals(Frame.ACCEPT);
				open.addAll(way.frame().returns);
				continue;
			}
			heaviest = Math.max(heaviest, way.frame().weight);
			call(way.position(), way.frame());
			if (this.rules.isNullable(this.rules.symbolAt[way.position()])) {
				open.add(new Return(this.rules.after(way.position()), way.frame()));
			}
		}
		this.weight += heaviest;
		if (this.weight > HEAVIEST_FRAME) {
			throw new GrammarException(GrammarException.Kind.TOO_COMPLEX,
					"this text nests too deep in it, or can be read in too many ways");
		}
	}

	private void call(int position, Frame frame) {
		this.budget.spend(STEPS_PER_CALL);
		this.weight++;
		int symbol = this.rules.symbolAt[position];
		this.pending.computeIfAbsent(this.rules.componentOf[symbol], (_) -> new Calls(position, new ArrayList<>(2)))
			.all()
			.add(new Call(symbol, new Return(this.rules.after(position), frame)));
	}

	private void predict(int[] members, Calls calls) {
		if (this.rules.isLeftRecursive(members[0])) {
			Frame[] frames = recursiveFrames(members, calls.all());
			for (int i = 0; i < members.length; i++) {
				callLeftCorners(members[i], frames[i]);
			}
			return;
		}
		Frame frame = this.chart.frameOf(calls.returns(), this.weight);
		Terminal terminal = this.rules.terminals[members[0]];
		if (terminal != null) {
			this.expected.add(new Column.Expected(terminal, frame, calls.firstPosition()));
		}
		else {
			callLeftCorners(members[0], frame);
		}
	}

	private void callLeftCorners(int symbol, Frame frame) {
		for (int position : this.rules.leftCorners[symbol]) {
			if (!this.rules.isRecursiveCorner(position)) {
				call(position, frame);
			}
		}
	}

	/**
	 * Removes tail calls as {@link Chart#frameOf} does, and one more kind. After the
	 * second operand of {@code e: e "+" e}, all that may follow the outer {@code e} may
	 * follow the inner one too, and no more. So the inner one takes over the outer one's
	 * calls, and a sum of any length has one frame, though it can be read in ever more
	 * ways.
	 */
	private Frame[] recursiveFrames(int[] members, List<Call> calls) {
		Set<Call> plain = new HashSet<>();
		Deque<Call> open = new ArrayDeque<>(calls);
		while (!open.isEmpty()) {
			Call call = open.poll();
			this.budget.spend(STEPS_PER_CALL);
			Frame caller = call.then().frame();
			if (call.then().position() != Rules.DONE || caller.equals(Frame.ACCEPT)) {
				plain.add(call);
			}
			else if (caller.recursion == null) {
				caller.returns.forEach((way) -> open.add(new Call(call.symbol(), way)));
			}
			else if (caller.symbol == call.symbol()
					&& caller.recursion.calls().stream().allMatch((outer) -> outer.symbol() == call.symbol())) {
				this.budget.spend(caller.recursion.calls().size());
				plain.addAll(caller.recursion.calls());
			}
			else {
				plain.add(call);
			}
		}
		this.weight += plain.size();
		return this.chart.framesOf(members, new Frame.Recursion(plain), this.weight);
	}

	/** The calls of one component's symbols. */
	private record Calls(int firstPosition, List<Call> all) {

		List<Return> returns() {
			List<Return> returns = new ArrayList<>(this.all.size());
			for (Call call : this.all) {
				returns.add(call.then());
			}
			return returns;
		}

	}

}

package dev.formwork.cfg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.Frame.Return;

/** Makes the frames of one left-recursive component, which return to each other. */
final class RecursiveFrames {

	private RecursiveFrames() {
	}

	/**
	 * @param members ascending
	 */
	static Frame[] of(int[] members, Frame.Recursion recursion, int weight, Rules rules) {
		Map<Integer, List<Return>> entries = new HashMap<>();
		recursion.calls()
			.forEach((call) -> entries.computeIfAbsent(call.symbol(), (_) -> new ArrayList<>()).add(call.then()));
		int hash = recursion.hashCode();
		Map<Integer, Frame> own = new LinkedHashMap<>();
		Frame[] frames = new Frame[members.length];
		Arrays.setAll(frames, (i) -> own.computeIfAbsent(standIn(members[i], entries.keySet(), rules),
				(symbol) -> new Frame(31 * hash + symbol, weight, recursion, symbol)));
		own.forEach((symbol, frame) -> {
			List<Return> returns = new ArrayList<>(entries.getOrDefault(symbol, List.of()));
			Collections.sort(returns);
			for (int position : rules.recursiveUses[symbol]) {
				returns.add(new Return(rules.after(position),
						frames[Arrays.binarySearch(members, rules.ownerAt[position])]));
			}
			frame.returns = List.copyOf(returns);
		});
		// Bellman and Ford's relaxation, since the ways to the end have cycles.
		for (boolean shortened = true; shortened;) {
			shortened = false;
			for (Frame frame : own.values()) {
				WorkBudget.charge(frame.returns.size());
				for (Return way : frame.returns) {
					shortened |= frame.offer(way, rules);
				}
			}
		}
		return frames;
	}

	/**
	 * Under {@code e: sum | product}, what follows a {@code sum} is what follows an
	 * {@code e}, so the two share a frame.
	 */
	private static int standIn(int symbol, Set<Integer> calledFromOutside, Rules rules) {
		while (!calledFromOutside.contains(symbol) && rules.recursiveUses[symbol].length == 1
				&& rules.after(rules.recursiveUses[symbol][0]) == Rules.DONE) {
			WorkBudget.charge(1);
			symbol = rules.ownerAt[rules.recursiveUses[symbol][0]];
		}
		return symbol;
	}

}

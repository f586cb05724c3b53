package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

import com.ibm.icu.lang.UCharacter;

/** Unicode's simple case folding, by which ECMA-262's Unicode mode ignores case. */
final class CaseFolding {

	/** For each character that has other cases, all that fold as it does. */
	private static final NavigableMap<Integer, List<Integer>> CASES = new TreeMap<>();

	static {
		Map<Integer, List<Integer>> byFolded = new HashMap<>();
		for (int c = 0; c < CodePointSet.END; c++) {
			if (fold(c) != c) {
				byFolded.computeIfAbsent(fold(c), (folded) -> new ArrayList<>(List.of(folded))).add(c);
			}
		}
		byFolded.values().forEach((cases) -> cases.forEach((c) -> CASES.put(c, cases)));
	}

	private CaseFolding() {
	}

	static int fold(int codePoint) {
		return UCharacter.foldCase(codePoint, UCharacter.FOLD_CASE_DEFAULT);
	}

	/** The set with every other case of its members. */
	static CodePointSet close(CodePointSet set, WorkBudget budget) {
		List<CodePointSet> parts = new ArrayList<>(List.of(set));
		int[] boundaries = set.boundaries();
		for (int i = 0; i < boundaries.length; i += 2) {
			budget.spend(10);
			for (List<Integer> cases : CASES.subMap(boundaries[i], boundaries[i + 1]).values()) {
				budget.spend(3);
				for (int other : cases) {
					if (!set.contains(other)) {
						budget.spend(10);
						parts.add(CodePointSet.of(other));
					}
				}
			}
		}
		return (parts.size() == 1) ? set : CodePointSet.union(parts);
	}

}

package dev.formwork.schema;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaException.Kind;
import tools.jackson.databind.JsonNode;

/**
 * Finds the subschemas that the root reaches, and has each one read. A subschema is read
 * once for each dynamic scope that it is reached in, which turns {@code $dynamicRef} into
 * an ordinary reference.
 */
final class SchemaReader {

	private static final int MAX_SUBSCHEMAS = 500_000;

	private static final int STEPS_PER_SUBSCHEMA = 70;

	/** Bounds the recursion of everything that follows subschemas applied in place. */
	private static final int MAX_IN_PLACE_DEPTH = 300;

	/** Whether patterns may have what repairs leave of PCRE's syntax. */
	final boolean repaired;

	private final References references;

	private final boolean hasDynamicScopes;

	private final List<Subschema> subschemas = new ArrayList<>();

	private final Map<ScopedPointer, Subschema> known = new HashMap<>();

	private final Deque<KeywordReader> unread = new ArrayDeque<>();

	private SchemaReader(Location root, boolean repaired) {
		this.repaired = repaired;
		this.references = new References(root);
		this.hasDynamicScopes = root.node.findValue("$dynamicRef") != null
				|| root.node.findValue("$recursiveRef") != null;
	}

	static List<Subschema> read(JsonNode document, boolean repaired) {
		Location root = Location.root(document);
		SchemaReader reader = new SchemaReader(root, repaired);
		reader.subschemaAt(root, Map.of());
		while (!reader.unread.isEmpty()) {
			reader.unread.poll().read();
		}
		int[] heights = new int[reader.subschemas.size()];
		reader.subschemas.forEach((subschema) -> checkInPlaceNesting(subschema, heights, 0));
		return reader.subschemas;
	}

	/**
	 * @param outerScope for each dynamic anchor met on the way here, where it was first
	 * met
	 */
	Subschema subschemaAt(Location at, Map<String, String> outerScope) {
		Map<String, String> scope = hasDynamicScopes ? entering(at.resource, outerScope) : outerScope;
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * scope.size());
		ScopedPointer scoped = new ScopedPointer(at.pointer, scope);
		Subschema subschema = known.get(scoped);
		if (subschema == null) {
			subschema = newSubschema(at.pointer);
			known.put(scoped, subschema);
			unread.add(new KeywordReader(this, at, scope, subschema));
		}
		return subschema;
	}

	private Map<String, String> entering(Location resource, Map<String, String> outerScope) {
		Map<String, Location> anchors = references.dynamicAnchors(resource);
		WorkBudget.charge(4L * anchors.size());
		if (outerScope.keySet().containsAll(anchors.keySet())) {
			return outerScope;
		}
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * (outerScope.size() + anchors.size()));
		Map<String, String> scope = new TreeMap<>(outerScope);
		anchors.forEach((name, anchor) -> scope.putIfAbsent(name, anchor.pointer));
		return scope;
	}

	Subschema newSubschema(String pointer) {
		if (subschemas.size() == MAX_SUBSCHEMAS) {
			throw new SchemaException(Kind.TOO_COMPLEX, pointer, "", "it has more than " + MAX_SUBSCHEMAS + " parts");
		}
		WorkBudget.charge(STEPS_PER_SUBSCHEMA);
		subschemas.add(new Subschema(subschemas.size(), pointer));
		return subschemas.getLast();
	}

	Subschema referredTo(String keyword, String reference, Location from, Map<String, String> scope) {
		Location target = references.resolve(reference, from);
		if (target != null && !keyword.equals("$ref")) {
			String anchor = keyword.equals("$recursiveRef") ? References.RECURSIVE_ANCHOR
					: References.fragmentOf(reference);
			String outermost = scope.get(anchor);
			if (outermost != null && references.dynamicAnchors(target.resource).containsKey(anchor)) {
				target = references.at(outermost);
			}
		}
		if (target == null) {
			throw new SchemaException(Kind.INVALID, JsonValues.pointer(from.pointer, keyword), keyword,
					"\"" + reference + "\" leads nowhere, and references resolve inside the schema only");
		}
		return subschemaAt(target, scope);
	}

	/**
	 * Refuses cycles and long chains of subschemas that apply to the same value.
	 * @param heights by id: 0 if not seen yet, -1 if on the present path, and otherwise
	 * the length of the longest chain from that subschema
	 */
	private static int checkInPlaceNesting(Subschema subschema, int[] heights, int depth) {
		if (heights[subschema.id] == 0 && depth <= MAX_IN_PLACE_DEPTH) {
			heights[subschema.id] = -1;
			int height = 0;
			for (Keyword keyword : subschema.keywords) {
				for (Subschema inner : keyword.assertion().inPlace()) {
					if (heights[inner.id] < 0) {
						throw new SchemaException(Kind.INVALID, keyword.pointer(), keyword.name(),
								"references form a cycle that never reaches a value");
					}
					height = Math.max(height, checkInPlaceNesting(inner, heights, depth + 1));
				}
			}
			heights[subschema.id] = height + 1;
		}
		if (depth + heights[subschema.id] > MAX_IN_PLACE_DEPTH) {
			throw new SchemaException(Kind.TOO_COMPLEX, subschema.pointer, "",
					"references and combinators chain more than " + MAX_IN_PLACE_DEPTH + " deep");
		}
		return heights[subschema.id];
	}

	private record ScopedPointer(String pointer, Map<String, String> scope) implements Comparable<ScopedPointer> {

		/** Only to keep the map quick when pointers were chosen to share a hash. */
		@Override
		public int compareTo(ScopedPointer other) {
			return pointer.compareTo(other.pointer);
		}

	}

}

package dev.formwork.grammar;

import java.util.HashSet;
import java.util.Set;

import dev.formwork.schema.JsonValues;
import dev.formwork.schema.Node;
import dev.formwork.schema.Normalizer;
import dev.formwork.schema.Origin;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaException.Kind;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * Explains why a schema allows no value. It descends from the root through required
 * members that allow none either, and reports the keyword at the end of that path.
 */
final class Contradictions {

	private final Normalizer normalizer;

	private final Set<ValueRule> visited = new HashSet<>();

	private String place = "";

	private Contradictions(Normalizer normalizer) {
		this.normalizer = normalizer;
	}

	static SchemaException explain(ValueRule root, Normalizer normalizer) {
		Contradictions search = new Contradictions(normalizer);
		Origin demand = new Origin("", "");
		for (ValueRule rule = root; search.visited.add(rule);) {
			if (rule.node == Node.NOTHING) {
				return search.refusal(demand, "a value is demanded where none is allowed");
			}
			Origin origin = normalizer.contradictionIn(rule.node);
			if (origin != null) {
				return search.refusal(origin, "nothing satisfies this together with the keywords beside it");
			}
			demand = search.demandOf(rule);
			rule = search.impossibleMember(rule);
			if (rule == null) {
				return search.refusal(demand, "too few different values are allowed to meet it");
			}
		}
		return search.refusal(demand, "each value would have to contain another, without end");
	}

	private Origin demandOf(ValueRule rule) {
		String pointer = normalizer.nodes().pointerOf(rule.node);
		if (rule.objects.length > 0 && rule.objects[0] instanceof ObjectRule object) {
			boolean lacksKey = object.required.stream().anyMatch((key) -> !object.usable.get(key));
			return (!lacksKey && !object.shape.breaches().isEmpty())
					? object.shape.breaches().iterator().next().origin()
					: at(pointer, (lacksKey || !object.needsOptionalKeys()) ? "required" : "minProperties");
		}
		if (rule.arrays.length > 0 && rule.arrays[0] instanceof ArrayRule array) {
			return array.impossible ? requireLive(array.shape.unique())
					: array.quotas.isEmpty() ? at(pointer, "minItems") : array.quotas.getFirst().origin();
		}
		return new Origin(pointer, "");
	}

	private static Origin at(String pointer, String keyword) {
		return new Origin(JsonValues.pointer(pointer, keyword), keyword);
	}

	private @Nullable ValueRule impossibleMember(ValueRule rule) {
		if (rule.objects.length > 0 && rule.objects[0] instanceof ObjectRule object) {
			for (int key : object.required.get(0, object.nameCount()).stream().toArray()) {
				if (!object.usable.get(key)) {
					place = JsonValues.pointer(place, object.names.word(key));
					return object.keys[key].values().getFirst().rule();
				}
			}
		}
		else if (rule.arrays.length > 0 && rule.arrays[0] instanceof ArrayRule array) {
			for (int index = 0; index < Math.min(array.shape.min(), array.items.length); index++) {
				if (!array.items[index][0].isSatisfiable()) {
					place += "/" + index;
					return array.items[index][0];
				}
			}
		}
		return null;
	}

	private SchemaException refusal(Origin origin, String reason) {
		return new SchemaException(Kind.UNSATISFIABLE, origin.pointer(), origin.keyword(),
				reason + (place.isEmpty() ? "" : ", and the output must have " + place));
	}

}

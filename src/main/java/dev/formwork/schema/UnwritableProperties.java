package dev.formwork.schema;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;

/**
 * Finds the properties that a schema declares and that no valid document can have: their
 * own schema allows no value, or another keyword forbids them wherever they apply. It
 * lists only what {@link Emptiness} proves.
 */
@Internal
public final class UnwritableProperties {

	private final Normalizer normalizer;

	private final Set<Node> seen = new HashSet<>();

	private final Deque<Node> waiting = new ArrayDeque<>();

	private final Set<String> declared = new LinkedHashSet<>();

	private final Set<String> writable = new HashSet<>();

	private UnwritableProperties(SchemaDocument document) {
		this.normalizer = new Normalizer(document, WorkBudget.current());
	}

	/** Their pointers, at the cost of the current budget. */
	public static List<String> in(SchemaDocument document) {
		UnwritableProperties search = new UnwritableProperties(document);
		search.reach(search.normalizer.root());
		while (!search.waiting.isEmpty()) {
			search.examine(search.waiting.poll());
		}
		return search.declared.stream().filter((pointer) -> !search.writable.contains(pointer)).toList();
	}

	private void reach(Node node) {
		WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
		if (node != Node.ANYTHING && seen.add(node) && !normalizer.emptiness.isProvedEmpty(node)) {
			waiting.add(node);
		}
	}

	private void examine(Node node) {
		Shapes shapes = normalizer.expand(node);
		List<ObjectShape> objects = shapes.objects()
			.stream()
			.filter((object) -> !normalizer.emptiness.isProvedEmpty(object))
			.toList();
		for (Assertion.Properties properties : propertiesOf(node)) {
			properties.byName().forEach((name, schema) -> {
				declared.add(schema.pointer);
				if (objects.stream().anyMatch((object) -> hasRoomFor(name, object))) {
					writable.add(schema.pointer);
				}
			});
		}
		for (ObjectShape object : objects) {
			object.members().named().values().forEach(this::reach);
			object.members().others().forEach((rule) -> reach(rule.value()));
		}
		for (ArrayShape array : shapes.arrays()) {
			for (int i = 0; i <= array.prefix().size(); i++) {
				reach(array.itemAt(i));
			}
		}
	}

	private boolean hasRoomFor(String name, ObjectShape object) {
		WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
		return (object.required().contains(name) || object.required().size() < object.max())
				&& !normalizer.emptiness.isProvedEmpty(object.members().valueFor(name, normalizer.nodes));
	}

	/** Leaves out those under {@code not} and {@code if}, which only test a value. */
	private List<Assertion.Properties> propertiesOf(Node node) {
		Deque<Subschema> applying = new ArrayDeque<>(normalizer.nodes.subschemasToPass(node));
		Set<Subschema> visited = new HashSet<>();
		List<Assertion.Properties> found = new ArrayList<>();
		for (Subschema next = applying.poll(); next != null; next = applying.poll()) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			for (Keyword keyword : visited.add(next) ? next.keywords : List.<Keyword>of()) {
				switch (keyword.assertion()) {
					// A constant object is spelled with the same assertion.
					case Assertion.Properties properties when keyword.name().equals("properties") ->
						found.add(properties);
					case Assertion.AllOf(var parts) -> applying.addAll(parts);
					case Assertion.AnyOf(var branches) -> applying.addAll(branches);
					case Assertion.OneOf(var branches) -> applying.addAll(branches);
					default -> {
					}
				}
			}
		}
		return found;
	}

}

package dev.formwork.schema;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object in a document that is read as a schema, as opposed to one inside a
 * {@code const}, or a map of properties. Unlike {@link SchemaReader}, finding these
 * passes over whatever is malformed, so that it can be repaired first.
 */
@Internal
public final class SchemaPosition {

	/** These keywords apply their subschemas to the value itself. */
	private static final Set<String> IN_PLACE = Set.of("allOf", "anyOf", "oneOf", "not", "if", "then", "else",
			"dependencies", "dependentSchemas");

	private static final Set<String> ON_MEMBERS = Set.of("properties", "patternProperties", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "prefixItems", "items", "additionalItems", "unevaluatedItems",
			"contains");

	private static final List<String> REFERENCES = List.of("$ref", "$dynamicRef", "$recursiveRef");

	private final Location at;

	private final List<SchemaPosition> inPlace = new ArrayList<>(0);

	private final Map<String, SchemaPosition> properties = new HashMap<>(0);

	private final Map<String, Location> targets = new HashMap<>(0);

	private @Nullable SchemaPosition referredTo;

	private boolean appliesToRoot;

	private SchemaPosition(Location at) {
		this.at = at;
	}

	/**
	 * The positions that the root reaches, the root first. Charges the current budget.
	 */
	public static List<SchemaPosition> in(JsonNode document) {
		return new Search(document).run();
	}

	public String pointer() {
		return at.pointer;
	}

	/** The pointer to one of its keywords. */
	public String pointerTo(String keyword) {
		WorkBudget.charge(at.pointer.length() / 2);
		return JsonValues.pointer(at.pointer, keyword);
	}

	public ObjectNode node() {
		return (ObjectNode) at.node;
	}

	/** The schema that {@code properties} has under a name, if that is an object. */
	public @Nullable SchemaPosition property(String name) {
		return properties.get(name);
	}

	/** The schema that its {@code $ref} leads to, if that is an object. */
	public @Nullable SchemaPosition referredTo() {
		return referredTo;
	}

	/** The pointer that each of its references leads to, by keyword. */
	public Map<String, String> targets() {
		Map<String, String> pointers = new HashMap<>();
		targets.forEach((keyword, target) -> pointers.put(keyword, target.pointer));
		return pointers;
	}

	/** Whether it applies to the whole document, and not to a member of it. */
	public boolean appliesToRoot() {
		return appliesToRoot;
	}

	/** Whether it, or a schema around it, has a {@code $schema}. */
	public boolean declaresDialect() {
		for (Location around = at; around != null; around = around.parent) {
			WorkBudget.charge(2);
			if (around.node.path("$schema").isString()) {
				return true;
			}
		}
		return false;
	}

	/** Whether it is a {@code $ref} in a draft that reads nothing beside one. */
	public boolean isReferenceOnly() {
		return at.draft.ignoresSiblingsOfRef() && at.node.hasNonNull("$ref");
	}

	/** Whether a keyword that asserts something in the latest draft is ignored here. */
	public boolean ignores(String keyword) {
		SchemaDraft since = KeywordReader.firstDraftOf(keyword);
		return since != null && (!at.draft.isAtLeast(since) || (isReferenceOnly() && !keyword.equals("$ref")));
	}

	private static final class Search {

		private final Location root;

		private final References references;

		private final Map<String, SchemaPosition> byPointer = new HashMap<>();

		private final List<SchemaPosition> found = new ArrayList<>();

		private boolean dynamic;

		Search(JsonNode document) {
			this.root = Location.root(document);
			this.references = new References(root);
		}

		List<SchemaPosition> run() {
			positionAt(root);
			int done = 0;
			while (done < found.size()) {
				expand(found.get(done++));
				if (done == found.size() && dynamic) {
					// Which of these a dynamic reference means depends on the way to it.
					references.allDynamicAnchors().forEach(this::positionAt);
				}
			}
			Deque<SchemaPosition> atRoot = new ArrayDeque<>(found.subList(0, Math.min(1, found.size())));
			for (SchemaPosition next = atRoot.poll(); next != null; next = atRoot.poll()) {
				if (!next.appliesToRoot) {
					next.appliesToRoot = true;
					atRoot.addAll(next.inPlace);
				}
			}
			return found;
		}

		private @Nullable SchemaPosition positionAt(Location at) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			return !at.node.isObject() ? null : byPointer.computeIfAbsent(at.pointer, (_) -> {
				WorkBudget.charge(4L * WorkBudget.STEPS_PER_ENTRY + at.node.size());
				found.add(new SchemaPosition(at));
				return found.getLast();
			});
		}

		private void expand(SchemaPosition position) {
			for (String keyword : position.at.node.propertyNames()) {
				if (position.ignores(keyword) || (position.isReferenceOnly() && !keyword.equals("$ref"))) {
					continue;
				}
				if (REFERENCES.contains(keyword)) {
					follow(position, keyword);
				}
				else if (IN_PLACE.contains(keyword) || ON_MEMBERS.contains(keyword)) {
					descend(position, keyword);
				}
			}
		}

		private void follow(SchemaPosition from, String keyword) {
			JsonNode reference = from.at.node.path(keyword);
			Location target = reference.isString() ? references.resolve(reference.stringValue(), from.at) : null;
			if (target != null) {
				dynamic |= !keyword.equals("$ref");
				from.targets.put(keyword, target);
				SchemaPosition position = link(from, target, true);
				from.referredTo = keyword.equals("$ref") ? position : from.referredTo;
			}
		}

		private void descend(SchemaPosition from, String keyword) {
			Location value = from.at.member(keyword);
			boolean inPlace = IN_PLACE.contains(keyword);
			if (ObjectRole.SCHEMA.ofMember(keyword) == ObjectRole.SCHEMAS_BY_NAME) {
				for (String name : value.node.propertyNames()) {
					SchemaPosition member = link(from, value.member(name), inPlace);
					if (member != null && keyword.equals("properties")) {
						from.properties.put(name, member);
					}
				}
				return;
			}
			link(from, value, inPlace);
			for (int i = 0; value.node.isArray() && i < value.node.size(); i++) {
				link(from, value.item(i), inPlace);
			}
		}

		private @Nullable SchemaPosition link(SchemaPosition from, Location to, boolean inPlace) {
			SchemaPosition position = positionAt(to);
			if (position != null && inPlace) {
				from.inPlace.add(position);
			}
			return position;
		}

	}

}

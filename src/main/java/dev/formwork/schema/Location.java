package dev.formwork.schema;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A place in a schema document, with what it inherits from the places around it. */
final class Location {

	final JsonNode node;

	final String pointer;

	final @Nullable Location parent;

	/**
	 * The nearest place, this one included, that an identifier makes a base for
	 * references.
	 */
	final Location resource;

	final SchemaDraft draft;

	private Location(JsonNode node, String pointer, @Nullable Location parent) {
		// Under a long key, the pointers together are far longer than the schema.
		WorkBudget.charge(10 + pointer.length() / 2);
		this.node = node;
		this.pointer = pointer;
		this.parent = parent;
		String id = (parent == null) ? "" : parent.draft.idOf(node);
		boolean inherits = id.isEmpty() || id.startsWith("#");
		this.resource = (parent != null && inherits) ? parent.resource : this;
		this.draft = (parent != null && inherits) ? parent.draft
				: SchemaDraft.declaredBy(node, (parent == null) ? SchemaDraft.UNDECLARED : parent.draft);
	}

	static Location root(JsonNode document) {
		return new Location(document, "", null);
	}

	Location member(String key) {
		return new Location(node.path(key), JsonValues.pointer(pointer, key), this);
	}

	Location item(int index) {
		return new Location(node.path(index), pointer + "/" + index, this);
	}

	/** The place that a JSON pointer leads to from here, if there is one. */
	@Nullable Location follow(String jsonPointer) {
		WorkBudget.charge(jsonPointer.length());
		Location at = this;
		String[] steps = jsonPointer.split("/", -1);
		for (int i = 1; i < steps.length && !at.node.isMissingNode(); i++) {
			at = (at.node.isArray() && steps[i].matches("\\d{1,9}")) ? at.item(Integer.parseInt(steps[i]))
					: at.member(steps[i].replace("~1", "/").replace("~0", "~"));
		}
		return at.node.isMissingNode() ? null : at;
	}

}

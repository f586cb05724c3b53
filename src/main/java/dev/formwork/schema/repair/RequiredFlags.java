package dev.formwork.schema.repair;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaPosition;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * Reads a boolean {@code required} as draft 3 did: on a property, it says whether the
 * object around it needs the property.
 */
final class RequiredFlags {

	private static final String REQUIRED = "required";

	private final Set<SchemaPosition> flagsOnProperties = new LinkedHashSet<>();

	/** Added last, since an object's list may take the place of its own flag. */
	private final Map<SchemaPosition, Set<String>> additions = new LinkedHashMap<>();

	private RequiredFlags() {
	}

	static void repair(List<SchemaPosition> positions, RepairLog log) {
		RequiredFlags flags = new RequiredFlags();
		positions.forEach(flags::collect);
		for (SchemaPosition flagged : flags.flagsOnProperties) {
			log.add(flagged, REQUIRED,
					flagged.node().remove(REQUIRED).booleanValue()
							? "required: true is read as: the object requires this property"
							: "required: false is read as: this property is optional");
		}
		positions.forEach((position) -> flags.dropStray(position, log));
		flags.additions.forEach((object, names) -> {
			JsonNode list = object.node().has(REQUIRED) ? object.node().get(REQUIRED)
					: object.node().putArray(REQUIRED);
			if (list instanceof ArrayNode array) {
				names.forEach(array::add);
			}
		});
	}

	private void collect(SchemaPosition object) {
		Set<String> listed = new HashSet<>();
		object.node().path(REQUIRED).forEach((name) -> listed.add(name.stringValue("")));
		for (String name : object.node().path("properties").propertyNames()) {
			SchemaPosition flagged = flagFrom(object.property(name));
			if (flagged == null) {
				continue;
			}
			this.flagsOnProperties.add(flagged);
			boolean required = flagged.node().path(REQUIRED).booleanValue();
			if (!required && listed.contains(name)) {
				throw ambiguous(flagged, "it is false, but the object's own list requires \"" + name + "\"");
			}
			if (required && !listed.contains(name)) {
				this.additions.computeIfAbsent(object, (_) -> new LinkedHashSet<>()).add(name);
			}
		}
	}

	/** The schema with the flag: the property's own, or one that it refers to. */
	private static @Nullable SchemaPosition flagFrom(@Nullable SchemaPosition property) {
		Set<SchemaPosition> seen = new HashSet<>();
		for (SchemaPosition at = property; at != null && seen.add(at); at = at.referredTo()) {
			WorkBudget.charge(4);
			if (at.node().path(REQUIRED).isBoolean()) {
				return at;
			}
		}
		return null;
	}

	/**
	 * Drops a flag that is not on a property, where it meant nothing in draft 3. If no
	 * property has a flag, the schema is not in that style and {@code true} may mean "all
	 * properties", so it is refused as ambiguous.
	 */
	private void dropStray(SchemaPosition position, RepairLog log) {
		JsonNode flag = position.node().path(REQUIRED);
		if (!flag.isBoolean()) {
			return;
		}
		if (flag.booleanValue() && this.flagsOnProperties.isEmpty()) {
			throw ambiguous(position, "true has a meaning only on a property; list the required keys in an array");
		}
		position.node().remove(REQUIRED);
		log.add(position, REQUIRED, "required: " + flag + " stands on no property, and is read as absent");
	}

	private static SchemaException ambiguous(SchemaPosition position, String reason) {
		return new SchemaException(SchemaException.Kind.INVALID, position.pointerTo(REQUIRED), REQUIRED, reason);
	}

}

package dev.formwork.schema.repair;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaPosition;
import tools.jackson.databind.node.ObjectNode;

/**
 * The members that repairs have moved or renamed. References into them have to follow,
 * and messages have to name the places that the author wrote.
 */
final class MovedMembers {

	/** From a member's pointer as written, to what has replaced its last segment. */
	private final Map<String, String> newSteps = new HashMap<>();

	/** From a moved member's new pointer to its old one. */
	private final Map<String, String> oldPointers = new HashMap<>();

	/**
	 * Records a move.
	 * @param steps what replaces the pointer's last segment, such as
	 * {@code /anyOf/0/allOf} for {@code /allOf}
	 */
	void add(String pointer, String steps) {
		this.newSteps.put(pointer, steps);
	}

	/** To be called once, after the last move. */
	void redirectReferences(List<SchemaPosition> positions) {
		if (this.newSteps.isEmpty()) {
			return;
		}
		this.newSteps.keySet().forEach((pointer) -> this.oldPointers.put(after(pointer, Long.MAX_VALUE), pointer));
		for (SchemaPosition position : positions) {
			position.targets().forEach((keyword, target) -> redirect(position, keyword, target));
		}
	}

	private void redirect(SchemaPosition position, String keyword, String target) {
		// The reference may have been moved itself.
		String moved = this.newSteps.getOrDefault(position.pointerTo(keyword), "/" + keyword);
		ObjectNode holder = position.node().withObject(moved.substring(0, moved.lastIndexOf('/')));
		String reference = holder.path(keyword).asString("");
		int fragment = reference.indexOf("#/") + 1;
		if (fragment > 0) {
			long steps = reference.substring(fragment).chars().filter((c) -> c == '/').count();
			String redirected = after(target, steps);
			if (!target.endsWith(redirected) || redirected.chars().filter((c) -> c == '/').count() != steps) {
				holder.put(keyword, reference.substring(0, fragment) + redirected.replace("%", "%25"));
			}
		}
	}

	/** The last {@code steps} segments of a pointer, as they read after the moves. */
	private String after(String pointer, long steps) {
		StringBuilder result = new StringBuilder();
		String rest = pointer;
		for (long step = 0; step < steps && !rest.isEmpty(); step++) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY + pointer.length() / 4);
			int slash = rest.lastIndexOf('/');
			result.insert(0, this.newSteps.getOrDefault(rest, rest.substring(slash)));
			rest = rest.substring(0, slash);
		}
		return result.toString();
	}

	String before(String pointer) {
		for (int end = pointer.length(); end > 0
				&& !this.oldPointers.isEmpty(); end = pointer.lastIndexOf('/', end - 1)) {
			String old = this.oldPointers.get(pointer.substring(0, end));
			if (old != null) {
				return old + pointer.substring(end);
			}
		}
		return pointer;
	}

	long sizeInBytes() {
		return this.oldPointers.keySet().stream().mapToLong((pointer) -> 250 + 2L * pointer.length()).sum();
	}

}

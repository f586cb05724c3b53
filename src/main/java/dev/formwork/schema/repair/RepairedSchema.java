package dev.formwork.schema.repair;

import java.util.Iterator;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaException.Kind;
import dev.formwork.schema.SchemaPosition;
import dev.formwork.support.DeepStack;
import dev.formwork.support.Internal;
import tools.jackson.databind.JsonNode;

/**
 * A schema with its repairs made. The grammar, the validator and the prompt all read
 * {@link #document()}, and none of them knows of repairs.
 */
@Internal
public final class RepairedSchema {

	private final SchemaDocument written;

	private final SchemaDocument document;

	private final RepairMode mode;

	private final List<Repair> repairs;

	private final MovedMembers moves;

	private RepairedSchema(SchemaDocument written, SchemaDocument document, RepairMode mode, List<Repair> repairs,
			MovedMembers moves) {
		this.written = written;
		this.document = document;
		this.mode = mode;
		this.repairs = repairs;
		this.moves = moves;
	}

	/**
	 * Repairs a copy of a schema. What is wrong in a way that no repair covers is left
	 * for reading to refuse.
	 * @throws SchemaException if a repair is ambiguous, or they take too much work
	 */
	public static RepairedSchema of(SchemaDocument written, RepairMode mode) {
		if (mode == RepairMode.NONE) {
			return unchanged(written, mode);
		}
		try {
			return WorkBudget.runJob(written.limits().maxWork(), () -> repair(written, mode));
		}
		catch (WorkBudget.ExhaustedException ex) {
			throw new SchemaException(Kind.TOO_COMPLEX, "", "",
					"reading its parts and references takes more work than one schema is allowed");
		}
	}

	private static RepairedSchema unchanged(SchemaDocument written, RepairMode mode) {
		return new RepairedSchema(written, written, mode, List.of(), new MovedMembers());
	}

	private static RepairedSchema repair(SchemaDocument written, RepairMode mode) {
		WorkBudget.charge(4 * written.sizeInBytes());
		JsonNode copy = written.source().deepCopy();
		List<SchemaPosition> positions = SchemaPosition.in(copy);
		List<SchemaPosition> read = positions.stream().filter((position) -> !position.isReferenceOnly()).toList();
		RepairLog log = new RepairLog();
		MovedMembers moves = new MovedMembers();
		for (SchemaPosition position : read) {
			EmptyValues.repair(position, mode, log);
			TypeNames.repair(position, log);
			PatternRepairs.repair(position, moves, log);
		}
		RequiredFlags.repair(read, log);
		read.forEach((position) -> NullableFlag.repair(position, moves, log));
		moves.redirectReferences(positions);
		return log.isEmpty() ? unchanged(written, mode)
				: new RepairedSchema(written, written.repairedTo(copy), mode, log.repairs(), moves);
	}

	/**
	 * The repairs for another schema with the same fingerprint. It shares this repaired
	 * copy only if its keywords are in the same order too, since the prompt shows that
	 * order.
	 */
	public RepairedSchema forEqual(SchemaDocument other) {
		if (this.repairs.isEmpty()) {
			return unchanged(other, this.mode);
		}
		return inSameOrder(this.written.source(), other.source()) ? this : DeepStack.call(() -> of(other, this.mode));
	}

	private static boolean inSameOrder(JsonNode a, JsonNode b) {
		Iterator<Map.Entry<String, JsonNode>> others = b.properties().iterator();
		for (Map.Entry<String, JsonNode> member : a.properties()) {
			Map.Entry<String, JsonNode> other = others.next();
			if (!member.getKey().equals(other.getKey()) || !inSameOrder(member.getValue(), other.getValue())) {
				return false;
			}
		}
		for (int i = 0; a.isArray() && i < a.size(); i++) {
			if (!inSameOrder(a.get(i), b.get(i))) {
				return false;
			}
		}
		return true;
	}

	public SchemaDocument written() {
		return this.written;
	}

	public SchemaDocument document() {
		return this.document;
	}

	public List<Repair> repairs() {
		return this.repairs;
	}

	/** Where a place in the repaired schema stands in the written one. */
	public String pointerAsWritten(String pointer) {
		return this.moves.before(pointer);
	}

	/** An estimate of the memory that this keeps alive besides {@link #document()}. */
	public long sizeInBytes() {
		return this.repairs.isEmpty() ? 0
				: 12 * this.written.sizeInBytes() + this.moves.sizeInBytes()
						+ this.repairs.stream()
							.mapToLong((repair) -> 100L + repair.pointer().length() + repair.detail().length())
							.sum();
	}

}

package dev.formwork.constraint.confidence;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.support.Bytes;
import tools.jackson.databind.JsonNode;

/**
 * Takes values out of one valid document, and keeps it valid.
 * <p>
 * Whether a value may be {@code null} or absent can depend on the whole document, as
 * under {@code dependentRequired} or {@code minItems}. So each change is tried on the
 * validator, together with those made before it. The text is edited in place, which keeps
 * the spelling of all that stays.
 */
final class Withholding {

	/** Each try validates the whole document, which a schema can make slow. */
	private static final Duration MOST_TIME = Duration.ofSeconds(10);

	private final String document;

	private final String prefill;

	private final CompiledSchema schema;

	/** Leaving an item out moves the later ones, which changes a tuple's meaning. */
	private final boolean hasTuples;

	private final Map<Scalar, Change> changes = new TreeMap<>(Comparator.comparingInt(Scalar::start));

	Withholding(String document, String prefill, CompiledSchema schema) {
		this.prefill = prefill;
		this.document = document;
		this.schema = schema;
		JsonNode source = schema.document().source();
		this.hasTuples = source.findValue("prefixItems") != null
				|| source.findValues("items").stream().anyMatch(JsonNode::isArray);
	}

	/**
	 * Withholds as many of the values as the schema and the limit on time allow.
	 * @param doubtful the most doubtful first
	 * @return what became of each one that was withheld, in the order of the document
	 */
	Map<Scalar, Change> withhold(List<Scalar> doubtful) {
		long start = System.nanoTime();
		for (Scalar scalar : doubtful) {
			if (System.nanoTime() - start > MOST_TIME.toNanos()) {
				break;
			}
			if (!tryChange(scalar, Change.NULL) && mayLeaveOut(scalar)) {
				tryChange(scalar, Change.LEFT_OUT);
			}
		}
		return this.changes;
	}

	private boolean mayLeaveOut(Scalar scalar) {
		return !scalar.pointer().isEmpty() && (!scalar.isItem() || scalar.isLast() || !this.hasTuples);
	}

	private boolean tryChange(Scalar scalar, Change change) {
		this.changes.put(scalar, change);
		String changed = text();
		boolean valid = changed.startsWith(this.prefill) && this.schema.validator().check(changed).isEmpty();
		if (!valid) {
			this.changes.remove(scalar);
		}
		return valid;
	}

	/** The document with the changes so far. */
	String text() {
		StringBuilder text = new StringBuilder();
		int copied = 0;
		for (Map.Entry<Scalar, Change> entry : this.changes.entrySet()) {
			Scalar scalar = entry.getKey();
			if (entry.getValue() == Change.NULL) {
				text.append(this.document, copied, scalar.start()).append("null");
				copied = scalar.end();
			}
			else if (scalar.isLast()) {
				dropTrailingComma(text.append(this.document, copied, scalar.memberStart()));
				copied = scalar.end();
			}
			else {
				text.append(this.document, copied, scalar.memberStart());
				copied = Scalar.skipWhitespace(this.document, Scalar.skipWhitespace(this.document, scalar.end()) + 1);
			}
		}
		return text.append(this.document, copied, this.document.length()).toString();
	}

	private static void dropTrailingComma(StringBuilder text) {
		int end = text.length();
		while (Bytes.isWhitespace(text.charAt(end - 1))) {
			end--;
		}
		text.setLength((text.charAt(end - 1) == ',') ? end - 1 : end);
	}

	enum Change {

		NULL, LEFT_OUT

	}

}

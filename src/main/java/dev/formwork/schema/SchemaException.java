package dev.formwork.schema;

import java.util.Locale;

import dev.formwork.support.Internal;
import dev.formwork.support.Texts;

/** Refuses a schema, and says where in it the cause lies. */
public final class SchemaException extends RuntimeException {

	/** A key or a reference can be as long as the whole schema. */
	private static final int KEPT_AT_EACH_END = 500;

	private final Kind kind;

	private final String pointer;

	private final String keyword;

	private final String reason;

	/**
	 * @param pointer a JSON pointer into the schema
	 * @param keyword the keyword at fault, or empty if it is the schema as a whole
	 */
	public SchemaException(Kind kind, String pointer, String keyword, String reason) {
		super("The schema " + kind.verdict + " at " + (pointer.isEmpty() ? "its root" : abridged(pointer))
				+ (keyword.isEmpty() ? "" : " (" + keyword + ")") + ": " + abridged(reason) + ".");
		this.kind = kind;
		this.pointer = pointer;
		this.keyword = keyword;
		this.reason = abridged(reason);
	}

	/** The same refusal, for another place. */
	@Internal
	public SchemaException movedTo(String otherPointer) {
		return otherPointer.equals(this.pointer) ? this
				: new SchemaException(this.kind, otherPointer, this.keyword, this.reason);
	}

	private static String abridged(String text) {
		return Texts.keepBothEnds(text, KEPT_AT_EACH_END);
	}

	public Kind kind() {
		return this.kind;
	}

	public String pointer() {
		return this.pointer;
	}

	public String keyword() {
		return this.keyword;
	}

	public enum Kind {

		INVALID("is invalid"), UNSATISFIABLE("allows no value"), UNENFORCEABLE("cannot be enforced"),
		TOO_COMPLEX("is too complex");

		private final String verdict;

		Kind(String verdict) {
			this.verdict = verdict;
		}

		/** The error code that clients see. */
		public String code() {
			return "schema_" + name().toLowerCase(Locale.ROOT);
		}

	}

}

package dev.formwork.schema;

import java.util.Locale;

/** Refuses a schema, and says where in it the cause lies. */
public final class SchemaException extends RuntimeException {

	private final Kind kind;

	private final String pointer;

	private final String keyword;

	/**
	 * @param pointer a JSON pointer into the schema
	 * @param keyword the keyword at fault, or empty if it is the schema as a whole
	 */
	public SchemaException(Kind kind, String pointer, String keyword, String reason) {
		super("The schema " + kind.verdict + " at " + (pointer.isEmpty() ? "its root" : pointer)
				+ (keyword.isEmpty() ? "" : " (" + keyword + ")") + ": " + reason + ".");
		this.kind = kind;
		this.pointer = pointer;
		this.keyword = keyword;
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

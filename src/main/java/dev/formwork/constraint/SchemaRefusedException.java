package dev.formwork.constraint;

import dev.formwork.schema.SchemaException;

/** Refuses one of a request's schemas, and says which. */
public final class SchemaRefusedException extends RuntimeException {

	private final String param;

	private final String code;

	SchemaRefusedException(String subject, String param, SchemaException cause) {
		super(subject + cause.getMessage(), cause);
		this.param = param;
		this.code = cause.kind().code();
	}

	/** Where the schema stands in the request. */
	public String param() {
		return this.param;
	}

	public String code() {
		return this.code;
	}

}

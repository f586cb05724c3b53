package dev.formwork.constraint;

import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.schema.SchemaException;

/** Refuses one of a request's schemas or grammars, and says which. */
public final class SchemaRefusedException extends RuntimeException {

	private final String param;

	private final String code;

	SchemaRefusedException(String subject, String param, SchemaException cause) {
		this(subject, param, cause.kind().code(), cause);
	}

	SchemaRefusedException(String subject, String param, GrammarException cause) {
		this(subject, param, cause.kind().code(), cause);
	}

	private SchemaRefusedException(String subject, String param, String code, RuntimeException cause) {
		super(subject + cause.getMessage(), cause);
		this.param = param;
		this.code = code;
	}

	/** Where the schema stands in the request. */
	public String param() {
		return this.param;
	}

	public String code() {
		return this.code;
	}

}

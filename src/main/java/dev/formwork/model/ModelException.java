package dev.formwork.model;

import dev.formwork.support.Internal;

/** A model cannot be loaded. The message is for the operator, and names the cause. */
public final class ModelException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	@Internal
	public ModelException(String message) {
		super(message);
	}

	@Internal
	public ModelException(String message, Throwable cause) {
		super(message, cause);
	}

}

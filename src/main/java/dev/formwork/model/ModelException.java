package dev.formwork.model;

/** A model cannot be loaded. The message is for the operator, and names the cause. */
public final class ModelException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	ModelException(String message) {
		super(message);
	}

	ModelException(String message, Throwable cause) {
		super(message, cause);
	}

}

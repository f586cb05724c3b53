package dev.formwork.model;

import dev.formwork.support.Internal;

/** A model cannot be loaded. The message is for the operator, and names the cause. */
public final class ModelException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final boolean lasting;

	@Internal
	public ModelException(String message) {
		super(message);
		this.lasting = true;
	}

	@Internal
	public ModelException(String message, Throwable cause) {
		this(message, cause, true);
	}

	@Internal
	public ModelException(String message, Throwable cause, boolean lasting) {
		super(message, cause);
		this.lasting = lasting;
	}

	/** Whether another try would fail alike, as it need not after a network's failure. */
	@Internal
	public boolean isLasting() {
		return this.lasting;
	}

}

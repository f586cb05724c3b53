package dev.formwork.model.hub;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/** A model cannot be downloaded or found. The message says why, and what to do. */
public final class HubException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final boolean lasting;

	HubException(String message) {
		this(message, null);
	}

	HubException(String message, @Nullable Throwable cause) {
		this(message, cause, false);
	}

	private HubException(String message, @Nullable Throwable cause, boolean lasting) {
		super(message, cause);
		this.lasting = lasting;
	}

	/** For a failure that another try would meet again. */
	static HubException lasting(String message) {
		return new HubException(message, null, true);
	}

	@Internal
	public boolean isLasting() {
		return this.lasting;
	}

}

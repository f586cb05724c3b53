package dev.formwork.model.hub;

import org.jspecify.annotations.Nullable;

/** A model cannot be downloaded or found. The message says why, and what to do. */
public final class HubException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	HubException(String message) {
		super(message);
	}

	HubException(String message, @Nullable Throwable cause) {
		super(message, cause);
	}

}

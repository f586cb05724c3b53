package dev.formwork.store;

import dev.formwork.support.Internal;

/** A value cannot be written or read. The message is for the client. */
@Internal
public final class StoreException extends RuntimeException {

	private final Kind kind;

	StoreException(Kind kind, String message) {
		super(message, null, false, false);
		this.kind = kind;
	}

	public Kind kind() {
		return this.kind;
	}

	public enum Kind {

		UNAVAILABLE, TOO_LARGE, UNREADABLE

	}

}

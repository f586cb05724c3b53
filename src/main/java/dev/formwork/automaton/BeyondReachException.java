package dev.formwork.automaton;

/**
 * One construct cannot be represented, or not at a reasonable size. The job may go on
 * without it. The message is the reason, fit to show a user.
 */
public final class BeyondReachException extends RuntimeException {

	public BeyondReachException(String reason) {
		super(reason, null, false, false);
	}

	public String reason() {
		return String.valueOf(getMessage());
	}

}

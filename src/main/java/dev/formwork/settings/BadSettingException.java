package dev.formwork.settings;

/** Stops the start. The message is for the operator, and never quotes a secret. */
final class BadSettingException extends RuntimeException {

	BadSettingException(String message) {
		super(message);
	}

}

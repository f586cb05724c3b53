package dev.formwork.settings;

import org.jspecify.annotations.Nullable;

/** Stops the start. Its words are for the operator, and never quote a secret. */
public final class BadSettingException extends RuntimeException {

	private final @Nullable String remedy;

	public BadSettingException(String problem, @Nullable String remedy) {
		super(problem);
		this.remedy = remedy;
	}

	@Nullable String remedy() {
		return this.remedy;
	}

}

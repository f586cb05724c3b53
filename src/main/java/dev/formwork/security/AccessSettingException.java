package dev.formwork.security;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** A setting that {@link AccessRules} refuses. Its message never quotes a secret. */
final class AccessSettingException extends RuntimeException {

	private final String remedy;

	AccessSettingException(String problem, String remedy) {
		super(problem);
		this.remedy = remedy;
	}

	/** Ends the start with the problem and its remedy, not a stack trace. */
	static class Analyzer extends AbstractFailureAnalyzer<AccessSettingException> {

		@Override
		protected FailureAnalysis analyze(Throwable rootFailure, AccessSettingException cause) {
			return new FailureAnalysis(cause.getMessage(), cause.remedy, cause);
		}

	}

}

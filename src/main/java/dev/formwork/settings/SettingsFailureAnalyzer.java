package dev.formwork.settings;

import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;

import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Shows the message, without a stack trace, when a setting stops the start. */
class SettingsFailureAnalyzer implements FailureAnalyzer {

	@Override
	public @Nullable FailureAnalysis analyze(Throwable failure) {
		for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
			if (cause instanceof BadSettingException bad) {
				return new FailureAnalysis(bad.getMessage(), bad.remedy(), bad);
			}
			if (cause instanceof MarkedYAMLException yaml) {
				// Its own message quotes the line, which may hold a secret.
				return new FailureAnalysis("A file of settings is not valid YAML at line %d, column %d: %s.".formatted(
						yaml.getProblemMark().getLine() + 1, yaml.getProblemMark().getColumn() + 1, yaml.getProblem()),
						null, cause);
			}
		}
		return null;
	}

}

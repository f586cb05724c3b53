package dev.formwork.testing;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

/** One logger's level for the length of a test, whatever servers have set before. */
public record LogLevels(String logger) implements AutoCloseable {

	private static final LoggingSystem LOGGING = LoggingSystem.get(LogLevels.class.getClassLoader());

	public static LogLevels set(String logger, LogLevel level) {
		LOGGING.setLogLevel(logger, level);
		return new LogLevels(logger);
	}

	@Override
	public void close() {
		LOGGING.setLogLevel(this.logger, null);
	}

}

package dev.formwork;

import java.nio.file.Files;
import java.nio.file.Path;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

/** What {@code .ci/run} installs under {@code .tools}, and some tests need. */
public final class InstalledTools {

	private InstalledTools() {
	}

	public static Path require(String name) {
		Path path = Path.of(".tools", name).toAbsolutePath();
		return Files.exists(path) ? path : missing(path + " is missing; .ci/run installs it");
	}

	/** Skips the test, except in CI, where nothing may be missing. */
	public static <T> T missing(String reason) {
		return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
	}

}

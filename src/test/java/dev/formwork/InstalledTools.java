package dev.formwork;

import java.nio.file.Files;
import java.nio.file.Path;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

/** What {@code .ci/run} installs under {@code .tools}, and some tests need. */
public final class InstalledTools {

	private InstalledTools() {
	}

	/** Without the file the calling test is skipped, except in CI, where it fails. */
	public static Path require(String name) {
		Path path = Path.of(".tools", name).toAbsolutePath();
		if (Files.exists(path)) {
			return path;
		}
		String reason = path + " is missing; .ci/run installs it";
		return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
	}

}

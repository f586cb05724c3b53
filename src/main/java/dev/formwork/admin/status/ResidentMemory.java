package dev.formwork.admin.status;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The memory that the whole process holds, weights included, which Java does not report.
 */
final class ResidentMemory {

	private static final Path STATUS = Path.of("/proc/self/status");

	private ResidentMemory() {
	}

	/** Empty on anything but Linux. */
	static Optional<Long> bytes() {
		try (Stream<String> lines = Files.lines(STATUS, StandardCharsets.ISO_8859_1)) {
			return lines.filter((line) -> line.startsWith("VmRSS:"))
				.map((line) -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
				.findFirst();
		}
		catch (IOException notLinux) {
			return Optional.empty();
		}
	}

}

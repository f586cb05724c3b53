package dev.formwork.clients;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import dev.formwork.InstalledTools;
import dev.formwork.testing.TestServer;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs a client in a process of its own, against the real model. */
final class Programs {

	private Programs() {
	}

	static String python() {
		return InstalledTools.require("clients/python/bin/python").toString();
	}

	/** Returns what the program printed, and fails unless it succeeded. */
	static String run(Path folder, String... command) throws IOException, InterruptedException {
		Path log = folder.resolve("output.txt");
		ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
		builder.environment()
			.putAll(Map.of("OPENAI_BASE_URL", TestServer.real().url("/v1"), "OPENAI_API_KEY", "unused", "NO_PROXY",
					"127.0.0.1", "no_proxy", "127.0.0.1"));
		Process process = builder.start();
		try {
			assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("%s ended", List.of(command)).isTrue();
			String output = Files.readString(log);
			assertThat(process.exitValue()).as(output).isZero();
			return output;
		}
		finally {
			process.destroyForcibly();
		}
	}

}

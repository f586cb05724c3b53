package dev.formwork.admin;

import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs what the dashboard offers to copy. */
final class Shell {

	private Shell() {
	}

	/** The script's standard output. */
	static String run(String script) throws IOException, InterruptedException {
		Process shell = new ProcessBuilder("sh").redirectError(ProcessBuilder.Redirect.DISCARD).start();
		try (Writer input = shell.outputWriter(StandardCharsets.UTF_8)) {
			input.write(script);
		}
		String output = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(shell.waitFor()).isZero();
		return output;
	}

}

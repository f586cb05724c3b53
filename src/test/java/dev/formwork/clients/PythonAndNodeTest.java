package dev.formwork.clients;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

import dev.formwork.InstalledTools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs the tests under {@code src/test/clients}. */
class PythonAndNodeTest {

	private static final Path SOURCES = Path.of("src/test/clients");

	@Test
	void openAiPythonInstructorAndPydanticAi(@TempDir Path folder) throws Exception {
		assertThat(Programs.run(folder, Programs.python(), SOURCES.resolve("python_clients.py").toString()))
			.containsPattern("Ran [1-9]\\d* tests");
	}

	@ParameterizedTest
	@ValueSource(strings = { "decisions.py", "frameworks.py" })
	void theNewestPythonClients(String tests, @TempDir Path folder) throws Exception {
		String python = InstalledTools.require("clients/python-newest/bin/python").toString();
		assertThat(Programs.run(folder, python, SOURCES.resolve(tests).toString()))
			.containsPattern("Ran [1-9]\\d* tests");
	}

	@Test
	void vercelsAiSdk(@TempDir Path folder) throws Exception {
		// Node looks for packages from the importing file's folder upwards.
		Path script = InstalledTools.require("clients/node_modules").resolveSibling("ai-sdk.mjs");
		Files.copy(SOURCES.resolve("ai-sdk.mjs"), script, StandardCopyOption.REPLACE_EXISTING);
		assertThat(Programs.run(folder, "node", "--test-reporter=tap", script.toString()))
			.containsPattern("# pass [1-9]");
	}

}

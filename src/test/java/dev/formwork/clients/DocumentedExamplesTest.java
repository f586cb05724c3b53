package dev.formwork.clients;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs the examples in {@code docs/clients.md}, changing nothing but the port. */
class DocumentedExamplesTest {

	@TempDir
	private Path folder;

	@Test
	void curl() throws Exception {
		assertThat(Programs.run(this.folder, "bash", example("sh", "example.sh"))).contains("Paris", "\"valid\":true");
	}

	@Test
	void python() throws Exception {
		assertThat(Programs.run(this.folder, Programs.python(), example("python", "example.py")))
			.contains("city='Paris'");
	}

	@Test
	void java() throws Exception {
		String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
		assertThat(Programs.run(this.folder, java, "-XX:TieredStopAtLevel=1", "-cp",
				System.getProperty("java.class.path"), example("java", "Example.java")))
			.contains("Place[city=Paris]");
	}

	@Test
	void aQueryInAGrammarRunsInSqlite() throws Exception {
		assertThat(Programs.run(this.folder, Programs.python(), example("docs/grammars.md", "python", "query.py")))
			.containsPattern("SELECT.*FROM ?books.*; \\[");
	}

	private String example(String language, String fileName) throws IOException {
		return example("docs/clients.md", language, fileName);
	}

	private String example(String page, String language, String fileName) throws IOException {
		var block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
			.matcher(Files.readString(Path.of(page)));
		assertThat(block.find()).isTrue();
		String source = block.group(1).replace("http://127.0.0.1:8080", TestServer.real().url(""));
		return Files.writeString(this.folder.resolve(fileName), source).toString();
	}

}

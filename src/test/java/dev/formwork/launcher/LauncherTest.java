package dev.formwork.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class LauncherTest {

	private static final Optional<Path> JDK = Optional.of(Path.of("/jdk"));

	@TempDir
	Path folder;

	@Test
	void choosesTheOldestJavaThatWillDo() throws IOException {
		Path old = home("17.0.2", "java.base jdk.incubator.vector");
		Path stripped = home("25", "java.base");
		Path newer = home("26-ea", "java.base jdk.incubator.vector");
		Path right = home("25.0.1", "java.base jdk.incubator.vector");
		assertThat(JdkSearch.choose(List.of(this.folder, old, stripped, newer, right))).contains(right);
		assertThat(JdkSearch.choose(List.of(old, newer))).contains(newer);
		assertThat(JdkSearch.choose(List.of(old, stripped))).isEmpty();
	}

	@Test
	void looksAtTheRunningJavaAndThenAtVariables() {
		List<Path> homes = JdkSearch.candidates(Map.of("JAVA_HOME_25_X64", this.folder.toString(), "JAVA_HOME", ""));
		assertThat(homes).startsWith(Path.of(System.getProperty("java.home")), this.folder);
		assertThat(JdkSearch.choose(homes)).isPresent();
	}

	@Test
	void passesOnOptionsAndArgumentsButNotWhatTheChildInherits() {
		assertThat(Launcher.command(JDK, List.of("-Dkey=a secret", "-Xmx1g"),
				Map.of("JAVA_TOOL_OPTIONS", "-Dkey='a secret'"), "my app.jar", List.of("--server.port=0")))
			.containsExactly("/jdk/bin/java", "--add-modules=jdk.incubator.vector", "-Xmx1g",
					"-Dformwork.launcher.pid=" + ProcessHandle.current().pid(), "-jar", "my app.jar",
					"--server.port=0");
	}

	@Test
	void withoutAJdkItSaysSo() {
		assertThatIllegalStateException()
			.isThrownBy(() -> Launcher.command(Optional.empty(), List.of(), Map.of(), "app.jar", List.of()))
			.withMessageContainingAll("needs Java 25", "JAVA_HOME");
	}

	@ParameterizedTest
	@CsvSource({ "-agentlib:jdwp=server=y, app.jar", "-Dformwork.launcher.pid=1, app.jar", "-Xmx1g, target/classes" })
	void whereStartingAgainWouldNotWorkItSaysHow(String option, String classPath) {
		assertThatIllegalStateException()
			.isThrownBy(() -> Launcher.command(JDK, List.of(option), Map.of(), classPath, List.of()))
			.withMessageContaining("/jdk/bin/java --add-modules=jdk.incubator.vector");
	}

	private Path home(String version, String modules) throws IOException {
		Path home = Files.createDirectory(this.folder.resolve(version));
		Files.writeString(home.resolve("release"), "JAVA_VERSION=\"%s\"\nMODULES=\"%s\"\n".formatted(version, modules));
		return home;
	}

}

package dev.formwork.launcher;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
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
	@DisabledOnOs(OS.WINDOWS)
	void javaReadsItsArgumentsBackFromAFileThatOthersCannot() throws Exception {
		List<String> arguments = List.of("a b", "#c", "\"d\"", "'e'", "f\\n", "g\r\nh\t", "@i", "*", "", "\\");
		Path file = Files.move(ArgumentFile.create(), this.folder.resolve("arguments"));
		ArgumentFile.write(file,
				Stream
					.concat(Stream.of("-cp", System.getProperty("java.class.path"), Echo.class.getName()),
							arguments.stream())
					.toList());
		Process java = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "@" + file).start();
		assertThat(java.getInputStream()).asString(StandardCharsets.UTF_8).isEqualTo(String.join("|", arguments));
		assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
	}

	@Test
	void withoutAJdkItSaysSo() {
		assertThatIllegalStateException().isThrownBy(() -> Launcher.java(Optional.empty(), List.of(), "app.jar"))
			.withMessageContainingAll("needs Java 25", "JAVA_HOME");
	}

	@ParameterizedTest
	@CsvSource({ "-agentlib:jdwp=server=y, app.jar", "-Dformwork.launcher.pid=1, app.jar", "-Xmx1g, target/classes" })
	void whereStartingAgainWouldNotWorkItSaysHow(String option, String classPath) {
		assertThatIllegalStateException().isThrownBy(() -> Launcher.java(JDK, List.of(option), classPath))
			.withMessageContaining("/jdk/bin/java --add-modules=jdk.incubator.vector");
	}

	private Path home(String version, String modules) throws IOException {
		Path home = Files.createDirectory(this.folder.resolve(version));
		Files.writeString(home.resolve("release"), "JAVA_VERSION=\"%s\"\nMODULES=\"%s\"\n".formatted(version, modules));
		return home;
	}

	static final class Echo {

		static void main(String[] arguments) {
			System.out.print(String.join("|", arguments));
		}

	}

}

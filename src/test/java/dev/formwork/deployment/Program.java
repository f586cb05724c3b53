package dev.formwork.deployment;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

import org.awaitility.Awaitility;

import static org.assertj.core.api.Assertions.assertThat;

/** A process that a test runs in a folder of its own, with its output in a file there. */
public final class Program implements AutoCloseable {

	static final String JAVA = System.getProperty("java.home") + "/bin/java";

	static final String VECTOR_FLAG = "--add-modules=jdk.incubator.vector";

	static final String JAR = Path.of("target/formwork.jar").toAbsolutePath().toString();

	static final Duration PATIENCE = Duration.ofMinutes(3);

	private final Path output;

	private final Process process;

	Program(Path folder, Map<String, String> environment, List<String> command) throws IOException {
		this.output = Files.createTempFile(folder, "output", ".log");
		ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile())
			.redirectErrorStream(true)
			.redirectOutput(ProcessBuilder.Redirect.appendTo(this.output.toFile()));
		builder.environment().keySet().removeIf((name) -> name.matches("(FORMWORK|SERVER|SPRING|HF)_.*"));
		builder.environment().putAll(environment);
		this.process = builder.start();
		// For a test run that is interrupted.
		Runtime.getRuntime().addShutdownHook(new Thread(this::close));
	}

	/** The packaged jar, started as the docs say. */
	public static Program formwork(Path folder, Map<String, String> environment, Address address, String... properties)
			throws IOException {
		List<String> command = new ArrayList<>(List.of(JAVA, VECTOR_FLAG, "-Xmx1g", "-jar", JAR,
				"--server.address=127.0.0.1", "--server.port=" + address.port(), "--formwork.backend=jvm"));
		for (String property : properties) {
			command.add("--" + property);
		}
		return new Program(folder, environment, command);
	}

	public String output() throws IOException {
		return Files.readString(this.output);
	}

	/** Fails with the program's output if it exits first. */
	public void await(Callable<Boolean> condition) {
		Awaitility.await().atMost(PATIENCE).until(() -> {
			assertThat(this.process.isAlive()).as(output()).isTrue();
			return condition.call();
		});
	}

	/** Waits for readiness, and leaves no process behind if it does not come. */
	public Program whenReady(Address address) {
		try {
			await(address::isReady);
			return this;
		}
		catch (RuntimeException | AssertionError failure) {
			close();
			throw failure;
		}
	}

	ProcessHandle handle() {
		return this.process.toHandle();
	}

	/** Sends SIGTERM. */
	public void terminate() {
		this.process.destroy();
	}

	public int awaitExit() throws IOException, InterruptedException {
		assertThat(this.process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as(output()).isTrue();
		return this.process.exitValue();
	}

	/** Sends SIGKILL, to its children too. */
	@Override
	public void close() {
		List<ProcessHandle> children = this.process.descendants().toList();
		this.process.destroyForcibly().onExit().join();
		children.forEach(ProcessHandle::destroyForcibly);
	}

}

package dev.formwork.launcher;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The jar's entry point. A manifest can neither ask for a newer Java nor add the Vector
 * API's module, so where either is missing this starts the jar again as a child process.
 */
public final class Launcher {

	private static final String VECTOR_FLAG = "--add-modules=" + JdkSearch.VECTOR_MODULE;

	private static final String PARENT_PROPERTY = "formwork.launcher.pid";

	private Launcher() {
	}

	public static void main(String[] args) throws Throwable {
		if (Runtime.version().feature() >= JdkSearch.VERSION
				&& ModuleLayer.boot().findModule(JdkSearch.VECTOR_MODULE).isPresent()) {
			endWithParent();
			runApplication(args);
			return;
		}
		try {
			System.exit(runChild(command(JdkSearch.choose(JdkSearch.candidates(System.getenv())),
					ManagementFactory.getRuntimeMXBean().getInputArguments(), System.getenv(),
					System.getProperty("java.class.path"), List.of(args))));
		}
		catch (IOException | IllegalStateException ex) {
			System.err.println(ex.getMessage());
			System.exit(1);
		}
	}

	private static void runApplication(String[] args) throws Throwable {
		try {
			Class.forName("dev.formwork.FormworkApplication")
				.getMethod("main", String[].class)
				.invoke(null, (Object) args);
		}
		catch (InvocationTargetException ex) {
			throw (ex.getCause() != null) ? ex.getCause() : ex;
		}
	}

	/**
	 * A parent that is killed outright cannot pass that on, and the port would stay
	 * taken.
	 */
	private static void endWithParent() {
		Optional.ofNullable(Long.getLong(PARENT_PROPERTY)).flatMap(ProcessHandle::of).ifPresent((parent) -> {
			CompletableFuture<?> unused = parent.onExit().thenRun(() -> System.exit(1));
		});
	}

	/**
	 * The command that starts the jar properly.
	 * @param options the running JVM's own options
	 * @throws IllegalStateException with advice for the user, if there is none
	 */
	static List<String> command(Optional<Path> jdk, List<String> options, Map<String, String> environment, String jar,
			List<String> args) {
		String java = jdk.orElseThrow(() -> new IllegalStateException(
				"Formwork needs Java %1$d or later with the Vector API. This is Java %2$d, and no JDK %1$d was found. Install one, or set JAVA_HOME to it."
					.formatted(JdkSearch.VERSION, Runtime.version().feature())))
			.resolve("bin/java")
			.toString();
		// An agent or a management port is already this process's, and cannot be had
		// twice.
		boolean attached = options.stream()
			.anyMatch((option) -> option.matches("-(agent|javaagent|Xrun|Dcom\\.sun\\.management).*"));
		boolean again = options.stream().anyMatch((option) -> option.startsWith("-D" + PARENT_PROPERTY));
		if (attached || again || !jar.endsWith(".jar")) {
			throw new IllegalStateException("Formwork needs Java %d and the Vector API. Start it with: %s %s ..."
				.formatted(JdkSearch.VERSION, java, VECTOR_FLAG));
		}
		List<String> command = new ArrayList<>(List.of(java, VECTOR_FLAG));
		// The child inherits these variables, and a secret in them must not show in ps.
		List<String> inherited = Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
			.map((name) -> environment.getOrDefault(name, "").replaceAll("[\"']", ""))
			.toList();
		options.stream()
			.filter((option) -> inherited.stream()
				.noneMatch((variable) -> variable.contains(option.replaceAll("[\"']", ""))))
			.forEach(command::add);
		command.addAll(List.of("-D" + PARENT_PROPERTY + "=" + ProcessHandle.current().pid(), "-jar", jar));
		command.addAll(args);
		return command;
	}

	private static int runChild(List<String> command) throws IOException, InterruptedException {
		System.err
			.println("Starting again as: " + command.get(0) + " " + VECTOR_FLAG + " ... (use that to save a process)");
		Process child = new ProcessBuilder(command).inheritIO().start();
		Runtime.getRuntime().addShutdownHook(new Thread(() -> {
			child.destroy();
			child.onExit().join();
		}));
		return child.waitFor();
	}

}

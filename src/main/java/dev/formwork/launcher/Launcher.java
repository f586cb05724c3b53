package dev.formwork.launcher;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The jar's entry point. A manifest can neither ask for a newer Java nor add the Vector
 * API's module, so where either is missing this starts the jar again as a child process.
 */
public final class Launcher {

	private static final String VECTOR_FLAG = "--add-modules=" + JdkSearch.VECTOR_MODULE;

	private static final String PARENT_PROPERTY = "formwork.launcher.pid";

	private static final String FILE_PROPERTY = "formwork.launcher.arguments";

	/**
	 * Removed from the child's environment. Their contents are already among its options,
	 * and it would apply them twice and print them.
	 */
	private static final List<String> OPTION_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS",
			"_JAVA_OPTIONS");

	private Launcher() {
	}

	public static void main(String[] args) throws Throwable {
		if (Runtime.version().feature() >= JdkSearch.VERSION
				&& ModuleLayer.boot().findModule(JdkSearch.VECTOR_MODULE).isPresent()) {
			takeOverFromParent();
			runApplication(args);
			return;
		}
		try {
			List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
			String jar = System.getProperty("java.class.path");
			String java = java(JdkSearch.choose(JdkSearch.candidates(System.getenv())), options, jar);
			System.exit(runChild(java, options, jar, List.of(args)));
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
	 * Deletes the parent's argument file, and exits when the parent does. A parent that
	 * gets SIGKILL can neither clean up nor stop its child, which would keep the port.
	 * The two properties are cleared, since they are not settings.
	 */
	private static void takeOverFromParent() throws IOException {
		String file = System.clearProperty(FILE_PROPERTY);
		String parent = System.clearProperty(PARENT_PROPERTY);
		if (file != null && parent != null) {
			Files.deleteIfExists(Path.of(file));
			CompletableFuture<?> unused = ProcessHandle.of(Long.parseLong(parent))
				.<CompletableFuture<?>>map(ProcessHandle::onExit)
				.orElse(CompletableFuture.completedFuture(parent))
				.thenRun(() -> System.exit(1));
		}
	}

	/**
	 * The program to start the jar again with.
	 * @param options the running JVM's own options
	 * @throws IllegalStateException with advice for the user, if that would not work
	 */
	static String java(Optional<Path> jdk, List<String> options, String jar) {
		String java = jdk.orElseThrow(() -> new IllegalStateException(
				"Formwork needs Java %1$d or later with the Vector API. This is Java %2$d, and no JDK %1$d was found. Install one, or set JAVA_HOME to it."
					.formatted(JdkSearch.VERSION, Runtime.version().feature())))
			.resolve("bin/java")
			.toString();
		// This process holds an agent's or JMX's port already.
		boolean attached = options.stream()
			.anyMatch((option) -> option.matches("-(agent|javaagent|Xrun|Dcom\\.sun\\.management).*"));
		boolean again = options.stream().anyMatch((option) -> option.startsWith("-D" + PARENT_PROPERTY));
		if (attached || again || !jar.endsWith(".jar")) {
			throw new IllegalStateException("Formwork needs Java %d and the Vector API. Start it with: %s %s ..."
				.formatted(JdkSearch.VERSION, java, VECTOR_FLAG));
		}
		return java;
	}

	private static int runChild(String java, List<String> options, String jar, List<String> args)
			throws IOException, InterruptedException {
		System.err.println("Starting again as: " + java + " " + VECTOR_FLAG + " ... (use that to save a process)");
		Path file = ArgumentFile.create();
		file.toFile().deleteOnExit();
		List<String> arguments = new ArrayList<>(options);
		arguments.addAll(List.of("-D" + PARENT_PROPERTY + "=" + ProcessHandle.current().pid(),
				"-D" + FILE_PROPERTY + "=" + file, "-jar", jar));
		arguments.addAll(args);
		ArgumentFile.write(file, arguments);
		ProcessBuilder builder = new ProcessBuilder(java, VECTOR_FLAG, "@" + file).inheritIO();
		OPTION_VARIABLES.forEach(builder.environment()::remove);
		Process child = builder.start();
		Runtime.getRuntime().addShutdownHook(new Thread(() -> {
			child.destroy();
			child.onExit().join();
		}));
		return child.waitFor();
	}

}

package dev.formwork.launcher;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds an installed Java that is new enough and has the Vector API. */
final class JdkSearch {

	static final int VERSION = 25;

	static final String VECTOR_MODULE = "jdk.incubator.vector";

	private static final Pattern RELEASE_VERSION = Pattern.compile("JAVA_VERSION=\"(\\d{1,4})");

	private JdkSearch() {
	}

	/**
	 * The running Java, those that variables name, and those where installers put them.
	 */
	static List<Path> candidates(Map<String, String> environment) {
		Path running = Path.of(System.getProperty("java.home"));
		List<Path> homes = new ArrayList<>(List.of(running));
		new TreeMap<>(environment).forEach((name, value) -> {
			if (name.matches("JAVA.*HOME.*") && new File(value).isAbsolute()) {
				homes.add(Path.of(value));
			}
		});
		String user = System.getProperty("user.home");
		Stream
			.of(String.valueOf(running.getParent()), "/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java", "/opt/java",
					"/Library/Java/JavaVirtualMachines", "/opt/homebrew/opt",
					user + "/Library/Java/JavaVirtualMachines", user + "/.sdkman/candidates/java", user + "/.jdks",
					user + "/.asdf/installs/java", user + "/.local/share/mise/installs/java")
			.flatMap((folder) -> Stream.ofNullable(new File(folder).listFiles()).flatMap(Stream::of).sorted())
			.flatMap((child) -> Stream.of("", "Contents/Home", "libexec/openjdk.jdk/Contents/Home")
				.map(child.toPath()::resolve))
			.forEach(homes::add);
		return homes;
	}

	/** Takes the oldest usable version, as it is the closest to the tested one. */
	static Optional<Path> choose(List<Path> homes) {
		return homes.stream()
			.filter((home) -> usableVersion(home) >= VERSION)
			.min(Comparator.comparingInt(JdkSearch::usableVersion));
	}

	private static int usableVersion(Path home) {
		try {
			String release = Files.readString(home.resolve("release"));
			Matcher version = RELEASE_VERSION.matcher(release);
			boolean lacksVectors = release.contains("MODULES=") && !release.contains(VECTOR_MODULE);
			return (version.find() && !lacksVectors) ? Integer.parseInt(version.group(1)) : 0;
		}
		catch (IOException ex) {
			return 0;
		}
	}

}

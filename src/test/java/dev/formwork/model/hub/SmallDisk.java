package dev.formwork.model.hub;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * A real file system that is quickly filled. It is mounted in a namespace of its own,
 * which needs no privilege and ends with the process that holds it.
 */
final class SmallDisk implements AutoCloseable {

	private static final int PAGE = 4096;

	private final Process holder;

	private final Path root;

	private final Path filling;

	/** Skips the calling test where the system allows no such mount. */
	SmallDisk(Path mountPoint) throws IOException {
		this.holder = new ProcessBuilder("unshare", "--map-root-user", "--mount", "sh", "-c",
				"mount -t tmpfs -o size=4m,nr_inodes=100 tmpfs \"$0\" && echo && exec cat", mountPoint.toString())
			.start();
		assumeTrue(this.holder.getInputStream().read() == '\n', "This system allows no mount namespace");
		this.root = Path.of("/proc/" + this.holder.pid() + "/root" + mountPoint);
		this.filling = Files.createDirectory(this.root.resolve("filling"));
	}

	Path root() {
		return this.root;
	}

	void useUpSpace() {
		try {
			while (true) {
				Files.write(this.filling.resolve("bytes"), new byte[PAGE], StandardOpenOption.CREATE,
						StandardOpenOption.APPEND);
			}
		}
		catch (IOException _) {
			// The disk is full.
		}
	}

	/** Leaves room for just so many more files, folders and links. */
	void useUpEntriesBut(int spare) throws IOException {
		int made = 0;
		try {
			for (;; made++) {
				Files.createFile(this.filling.resolve("entry" + made));
			}
		}
		catch (IOException _) {
			for (int freed = 0; freed < spare; freed++) {
				Files.delete(this.filling.resolve("entry" + freed));
			}
		}
	}

	void makeRoom() throws IOException {
		try (Stream<Path> files = Files.list(this.filling)) {
			for (Path file : files.toList()) {
				Files.delete(file);
			}
		}
	}

	@Override
	public void close() throws IOException {
		this.holder.getOutputStream().close();
	}

}

package dev.formwork.model.hub;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps other threads and processes, the hub's Python client too, from downloading the
 * same file at once.
 */
interface BlobLock extends AutoCloseable {

	@Override
	void close() throws IOException;

	static BlobLock acquire(Path file) throws IOException, InterruptedException {
		Files.createDirectories(file.getParent());
		boolean windows = System.getProperty("os.name").startsWith("Windows");
		for (int tries = 0;; tries++) {
			BlobLock lock = windows ? tryChannelLock(file) : Flock.tryLock(file);
			if (lock != null) {
				return lock;
			}
			if (tries % 100 == 0) {
				LoggerFactory.getLogger(Hub.class).info("Waiting for another download, which holds {}", file);
			}
			Thread.sleep(Duration.ofMillis(100));
		}
	}

	private static @Nullable BlobLock tryChannelLock(Path file) throws IOException {
		FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
		try {
			if (channel.tryLock() != null) {
				return channel::close;
			}
		}
		catch (OverlappingFileLockException _) {
			// Another thread of this process holds it.
		}
		channel.close();
		return null;
	}

}

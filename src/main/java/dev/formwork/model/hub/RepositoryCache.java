package dev.formwork.model.hub;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One model's part of the hub's standard cache: {@code blobs} holds contents by hash,
 * {@code snapshots} has a folder of links for each commit, and {@code refs} names each
 * branch's commit. Files appear by atomic moves and links, so no reader sees a partial
 * one.
 */
final class RepositoryCache {

	private final Path folder;

	private final Path locks;

	RepositoryCache(Path cache, String repository) {
		String name = "models--" + repository.replace("/", "--");
		this.folder = cache.resolve(name);
		this.locks = cache.resolve(".locks").resolve(name);
	}

	Optional<String> commit(String revision) throws IOException {
		Path ref = this.folder.resolve("refs").resolve(revision);
		return Optional.of(Files.isRegularFile(ref) ? Files.readString(ref).strip() : revision)
			.filter(ModelId::isCommit);
	}

	void setCommit(String revision, String commit) throws IOException {
		if (!revision.equals(commit)) {
			Path ref = this.folder.resolve("refs").resolve(revision);
			Files.createDirectories(ref.getParent());
			Path temporary = blobs().resolve(UUID.randomUUID() + ".incomplete");
			try {
				Files.move(Files.writeString(temporary, commit), ref, StandardCopyOption.ATOMIC_MOVE);
			}
			finally {
				Files.deleteIfExists(temporary);
			}
		}
	}

	Path snapshot(String commit) {
		return this.folder.resolve("snapshots").resolve(commit);
	}

	/** The names at the top of a snapshot, but for links whose blob is gone. */
	Set<String> fileNames(String commit) throws IOException {
		if (!Files.isDirectory(snapshot(commit))) {
			return Set.of();
		}
		try (Stream<Path> files = Files.list(snapshot(commit))) {
			return files.filter(Files::isRegularFile)
				.map((file) -> file.getFileName().toString())
				.collect(Collectors.toSet());
		}
		catch (UncheckedIOException ex) {
			throw new IOException(ex);
		}
	}

	boolean has(String commit, RemoteFile file) {
		return snapshot(commit).resolve(file.name()).toFile().length() == file.size() && file.size() > 0;
	}

	Path blobs() throws IOException {
		return Files.createDirectories(this.folder.resolve("blobs"));
	}

	Path blob(RemoteFile file) throws IOException {
		return blobs().resolve(file.hash());
	}

	Path partialBlob(RemoteFile file) throws IOException {
		return blobs().resolve(file.hash() + ".incomplete");
	}

	BlobLock lock(RemoteFile file) throws IOException, InterruptedException {
		return BlobLock.acquire(this.locks.resolve(file.hash() + ".lock"));
	}

	void addToSnapshot(String commit, RemoteFile file) throws IOException {
		Path entry = snapshot(commit).resolve(file.name());
		Path parent = Files.createDirectories(entry.getParent());
		Files.deleteIfExists(entry);
		try {
			Files.createSymbolicLink(entry, parent.relativize(blob(file)));
		}
		catch (FileAlreadyExistsException _) {
			// Another process has just made the same link.
		}
		catch (UnsupportedOperationException | FileSystemException _) {
			// Without links (the default on Windows), move it as the Python client does.
			Files.move(blob(file), entry, StandardCopyOption.ATOMIC_MOVE);
		}
	}

	@Override
	public String toString() {
		return this.folder.toString();
	}

}

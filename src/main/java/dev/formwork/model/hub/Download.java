package dev.formwork.model.hub;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import javax.net.ssl.SSLHandshakeException;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Downloads one model into the cache.
 * <p>
 * A file is written as {@code <hash>.incomplete}, from where a later attempt resumes, and
 * is renamed once its hash is verified. The settings come first, so that an unsupported
 * model is refused early. The weights come last, so a snapshot that has all of them is
 * complete.
 */
final class Download {

	private static final Logger logger = LoggerFactory.getLogger(Hub.class);

	/** Failures in a row that moved the download no further. */
	private static final int MAX_FAILURES = 4;

	/** The hub's quotas are renewed every five minutes. */
	private static final Duration LONGEST_RATE_LIMIT = Duration.ofMinutes(10);

	private static final int BLOCK_BYTES = 1 << 18;

	private final ModelId model;

	private final HubClient client;

	private final RepositoryCache cache;

	private final DownloadListener listener;

	private final Duration retryPause;

	Download(ModelId model, HubClient client, RepositoryCache cache, DownloadListener listener, Duration retryPause) {
		this.model = model;
		this.client = client;
		this.cache = cache;
		this.listener = listener;
		this.retryPause = retryPause;
	}

	/**
	 * Returns the snapshot's folder. An {@link IOException} means that the cache cannot
	 * be written; network failures become a {@link HubException}.
	 */
	Path run(Consumer<Path> beforeWeights) throws IOException, InterruptedException {
		String commit = retrying(this.client::commit, () -> 0);
		Map<String, RemoteFile> files = retrying(() -> this.client.files(commit), () -> 0);
		NeededFiles.missing(files.keySet()).ifPresent((missing) -> {
			throw HubException.lasting(this.model + " cannot be served: it lacks " + missing);
		});
		fetch(commit, NeededFiles.settings(files.keySet()), files);
		beforeWeights.accept(this.cache.snapshot(commit));
		fetch(commit, NeededFiles.weights(files.keySet()), files);
		this.cache.setCommit(this.model.revision(), commit);
		return this.cache.snapshot(commit);
	}

	/** Adds to a cached snapshot the settings that it lacks, and leaves its weights. */
	void completeSettings(String commit) throws IOException, InterruptedException {
		Map<String, RemoteFile> files = retrying(() -> this.client.files(commit), () -> 0);
		Set<String> cached = this.cache.fileNames(commit);
		fetch(commit, NeededFiles.settings(files.keySet()).stream().filter((name) -> !cached.contains(name)).toList(),
				files);
	}

	private void fetch(String commit, List<String> names, Map<String, RemoteFile> files)
			throws IOException, InterruptedException {
		List<RemoteFile> wanted = names.stream()
			.map((name) -> Objects.requireNonNull(files.get(name)))
			.filter((file) -> !this.cache.has(commit, file))
			.toList();
		for (RemoteFile file : wanted) {
			if (!file.isVerifiable()) {
				// The hub hides a gated model's hashes. Requesting the file makes it say
				// why access is refused.
				retrying(() -> this.client.open(commit, file, 0), () -> 0).stream().close();
				throw new HubException(this.client.host() + " gives no hash for " + label(file));
			}
		}
		requireRoom(wanted);
		for (RemoteFile file : wanted) {
			try (var _ = this.cache.lock(file)) {
				if (!this.cache.has(commit, file)) {
					fetchBlob(commit, file);
					this.cache.addToSnapshot(commit, file);
				}
			}
		}
	}

	private void requireRoom(List<RemoteFile> files) throws IOException {
		long needed = 0;
		for (RemoteFile file : files) {
			needed += file.size()
					- Math.max(this.cache.blob(file).toFile().length(), this.cache.partialBlob(file).toFile().length());
		}
		long free = this.cache.blobs().toFile().getUsableSpace();
		// Some network file systems report no size at all.
		if (needed > free && this.cache.blobs().toFile().getTotalSpace() > 0) {
			throw new HubException(
					"%s needs %s more in %s, where %s is free. Make room, or set HF_HOME to another disk."
						.formatted(this.model, ProgressLog.size(needed), this.cache.blobs(), ProgressLog.size(free)));
		}
	}

	private void fetchBlob(String commit, RemoteFile file) throws IOException, InterruptedException {
		Path blob = this.cache.blob(file);
		if (Files.exists(blob) && file.hasContentOf(blob)) {
			return;
		}
		Path partial = this.cache.partialBlob(file);
		// The damage may lie in what an earlier attempt left, so there is one fresh try.
		for (int tries = 0; tries < 2; tries++) {
			try (FileChannel out = FileChannel.open(partial, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
				if (out.size() < file.size()) {
					retrying(() -> transfer(commit, file, out), partial.toFile()::length);
				}
				out.force(true);
			}
			if (file.hasContentOf(partial)) {
				Files.move(partial, blob, StandardCopyOption.ATOMIC_MOVE);
				return;
			}
			Files.delete(partial);
		}
		throw new HubException(label(file) + " arrived twice with the wrong hash and was discarded. "
				+ "The hub or a proxy is serving a damaged copy.");
	}

	private long transfer(String commit, RemoteFile file, FileChannel out) throws IOException {
		HubClient.FileBody body = this.client.open(commit, file, out.size());
		try (InputStream in = body.stream()) {
			byte[] block = new byte[BLOCK_BYTES];
			long done = body.offset();
			this.listener.progress(label(file), done, file.size());
			while (done < file.size()) {
				int count = in.read(block, 0, (int) Math.min(block.length, file.size() - done));
				if (count < 0 || Thread.currentThread().isInterrupted()) {
					throw new InterruptedIOException("the connection was cut");
				}
				write(ByteBuffer.wrap(block, 0, count), out, done, file);
				done += count;
				this.listener.progress(label(file), done, file.size());
			}
			return done;
		}
	}

	private void write(ByteBuffer block, FileChannel out, long offset, RemoteFile file) {
		try {
			while (block.hasRemaining()) {
				out.write(block, offset + block.position());
			}
		}
		catch (IOException ex) {
			throw new HubException("%s cannot be saved in %s: %s. The next start resumes the download."
				.formatted(label(file), this.cache, Objects.toString(ex.getMessage(), "interrupted")), ex);
		}
	}

	private <T> T retrying(NetworkCall<T> call, LongSupplier progress) throws InterruptedException {
		for (int failures = 1;; failures++) {
			long before = progress.getAsLong();
			try {
				return call.run();
			}
			catch (IOException ex) {
				failures = (progress.getAsLong() > before) ? 0 : failures;
				if (ex instanceof RateLimitedException limit) {
					waitOut(limit, failures);
				}
				else if (failures == MAX_FAILURES) {
					throw unreachable(ex);
				}
				else {
					Thread.sleep(this.retryPause.multipliedBy(1L << failures));
					logger.warn("Trying again to download {} after {}", this.model, ex.toString());
				}
			}
		}
	}

	private void waitOut(RateLimitedException limit, int failures) throws InterruptedException {
		if (failures >= MAX_FAILURES || limit.pause().compareTo(LONGEST_RATE_LIMIT) > 0) {
			throw new HubException(
					("%s limits the rate of requests, and asks for a wait of %d s before %s is downloaded."
							+ " A token in HF_TOKEN raises the limit. The next start resumes the download.")
						.formatted(this.client.host(), limit.pause().toSeconds(), this.model));
		}
		logger.warn("{} limits the rate of requests. Waiting {} s to download {}", this.client.host(),
				limit.pause().toSeconds(), this.model);
		// The hub rounds its time down to whole seconds.
		Thread.sleep(limit.pause().plus(this.retryPause.multipliedBy(2)));
	}

	private HubException unreachable(IOException cause) {
		String advice = (cause instanceof SSLHandshakeException)
				? "If a proxy signs the traffic, add its certificate to Java's trust store."
				: "Check the network, HTTPS_PROXY and HF_ENDPOINT. The next start resumes the download.";
		return new HubException(
				"%s cannot be downloaded from %s (%s). %s".formatted(this.model, this.client.host(), cause, advice),
				cause);
	}

	private String label(RemoteFile file) {
		return this.model.repository() + "/" + file.name();
	}

	private interface NetworkCall<T> {

		T run() throws IOException;

	}

}

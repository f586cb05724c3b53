package dev.formwork.model.hub;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

import dev.formwork.support.Internal;

/** Finds a model's files in the hub's cache, and downloads them if they are not there. */
public final class Hub {

	private final HubSettings settings;

	private final Duration retryPause;

	Hub(Map<String, String> environment, Duration retryPause) {
		this.settings = new HubSettings(environment);
		this.retryPause = retryPause;
	}

	/** A hub that follows {@code HF_HOME}, {@code HF_TOKEN} and their like. */
	public static Hub fromEnvironment(Map<String, String> environment) {
		return new Hub(environment, Duration.ofMillis(500));
	}

	/**
	 * Whether this has the form {@code owner/name}, with or without {@code @revision}.
	 */
	public static boolean isModelId(String id) {
		return ModelId.isValid(id);
	}

	/** {@link #snapshot(String, DownloadListener, Consumer)} with nothing to check. */
	public Path snapshot(String id, DownloadListener listener) {
		return snapshot(id, listener, (_) -> {
		});
	}

	/**
	 * The folder of a model's files. A cached model is used as it is, without asking the
	 * hub for a newer one: a restart needs no network, and never changes the weights.
	 * @param beforeWeights sees the folder once all but the weights are there, and may
	 * throw to spare the download of a model that could not be served
	 * @throws HubException if the model is not cached and cannot be downloaded
	 */
	public Path snapshot(String id, DownloadListener listener, Consumer<Path> beforeWeights) {
		ModelId model = ModelId.parse(id);
		RepositoryCache cache = new RepositoryCache(this.settings.cache(), model.repository());
		try {
			Optional<String> commit = cache.commit(model.revision());
			Optional<String> missing = commit.isPresent() ? NeededFiles.missing(cache.fileNames(commit.get()))
					: Optional.of("the whole model");
			if (missing.isEmpty()) {
				Path snapshot = cache.snapshot(commit.orElseThrow());
				if (!NeededFiles.hasChatTemplate(snapshot)) {
					download(model, cache, listener, "a chat template").completeSettings(commit.orElseThrow());
				}
				return snapshot;
			}
			return download(model, cache, listener, missing.get()).run(beforeWeights);
		}
		catch (IOException ex) {
			throw new HubException(
					"The model cache in %s cannot be written (%s). Make room, or set HF_HOME to another folder. The next start resumes the download."
						.formatted(this.settings.cache(), ex),
					ex);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new HubException("The download of " + model + " was interrupted. The next start resumes it.", ex);
		}
	}

	/** The folder in the cache that holds a model's {@code config.json}, if one does. */
	@Internal
	public Optional<Path> cachedConfig(String id) {
		ModelId model = ModelId.parse(id);
		RepositoryCache cache = new RepositoryCache(this.settings.cache(), model.repository());
		try {
			return cache.commit(model.revision())
				.map(cache::snapshot)
				.filter((folder) -> Files.exists(folder.resolve("config.json")));
		}
		catch (IOException ex) {
			throw new HubException("The model cache in %s cannot be read (%s)".formatted(this.settings.cache(), ex),
					ex);
		}
	}

	private Download download(ModelId model, RepositoryCache cache, DownloadListener listener, String missing) {
		if (this.settings.offline()) {
			throw HubException.lasting("HF_HUB_OFFLINE forbids downloading %s, and the cache in %s lacks %s"
				.formatted(model, this.settings.cache(), missing));
		}
		return new Download(model, new HubClient(this.settings, model), cache, listener, this.retryPause);
	}

}

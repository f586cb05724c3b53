package dev.formwork.model;

import java.util.List;
import java.util.Optional;

import dev.formwork.support.Internal;

/** The models that this server may serve. */
public interface ModelSource {

	/** The configured ids, the default model first. */
	List<String> ids();

	/**
	 * Loads one of {@link #ids()}, downloading it if need be. The calling thread becomes
	 * the model's thread.
	 */
	LoadedModel load(String id);

	/**
	 * Makes the quick checks of {@link #load} on a model whose files are at hand. It
	 * downloads nothing.
	 * @throws ModelException if the model cannot be loaded
	 */
	@Internal
	default void check(String id) {
	}

	/** The file that {@link #load} is downloading for a model right now, if any. */
	default Optional<DownloadProgress> download(String id) {
		return Optional.empty();
	}

}

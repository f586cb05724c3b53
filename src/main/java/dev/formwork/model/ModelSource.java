package dev.formwork.model;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

import dev.formwork.support.Internal;

/** The models that this server may serve. */
public interface ModelSource {

	/** The configured ids, the default model first. */
	List<String> ids();

	/**
	 * Loads one of {@link #ids()}, or a model that the admin has named, downloading it if
	 * need be. The calling thread becomes the model's thread.
	 */
	LoadedModel load(String id);

	/**
	 * As {@link #load(String)}, within a budget.
	 * @param reserve is given the size of the weights before they are read, and returns
	 * when there is room for them
	 */
	@Internal
	default LoadedModel load(String id, LongConsumer reserve) {
		return load(id);
	}

	/** Frees what {@link #load} gave, on the model's thread. */
	@Internal
	default void unload(LoadedModel model) {
		model.network().close();
	}

	/** The memory that models may take on the GPU, if they run on one. */
	@Internal
	default OptionalLong gpuBytes() {
		return OptionalLong.empty();
	}

	/**
	 * The ids of earlier releases' default models, which now stand for the present one.
	 */
	@Internal
	default List<String> formerDefaults() {
		return List.of();
	}

	/**
	 * Makes the quick checks of {@link #load} on a model whose files are at hand. It
	 * downloads nothing.
	 * @throws ModelException if the model cannot be loaded
	 */
	@Internal
	default void check(String id) {
	}

	/**
	 * The context that a model's files declare, if they are at hand. It downloads
	 * nothing.
	 */
	@Internal
	default Optional<Integer> declaredContextLength(String id) {
		return Optional.empty();
	}

	/** The file that {@link #load} is downloading for a model right now, if any. */
	default Optional<DownloadProgress> download(String id) {
		return Optional.empty();
	}

}

package dev.formwork.model;

import java.util.List;

/** The models that this server may serve. */
public interface ModelSource {

	/** The configured ids, the default model first. */
	List<String> ids();

	/**
	 * Loads one of {@link #ids()}, downloading it if need be. The calling thread becomes
	 * the model's thread.
	 */
	LoadedModel load(String id);

}

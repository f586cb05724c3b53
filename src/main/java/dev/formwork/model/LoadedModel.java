package dev.formwork.model;

import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;

/**
 * Everything needed to serve one model.
 *
 * @param id the hub id or folder, as configured
 * @param backend {@code jvm} or {@code mlx}
 */
public record LoadedModel(String id, String backend, LanguageModel network, Tokenizer tokenizer, ChatFormat chatFormat,
		@Internal SamplingDefaults sampling) {

	/** A model that recommends no sampling settings. */
	public LoadedModel(String id, String backend, LanguageModel network, Tokenizer tokenizer, ChatFormat chatFormat) {
		this(id, backend, network, tokenizer, chatFormat, SamplingDefaults.NONE);
	}

}

package dev.formwork.model;

import java.nio.file.Path;

import dev.formwork.support.Internal;
import dev.formwork.text.TokenizerFiles;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * The sampling settings that a model's authors recommend. Each is null if they name none.
 *
 * @param topK 0 for no limit
 */
@Internal
public record SamplingDefaults(@Nullable Double temperature, @Nullable Double topP, @Nullable Integer topK,
		@Nullable Double minP, @Nullable Float repetitionPenalty) {

	public static final SamplingDefaults NONE = new SamplingDefaults(null, null, null, null, null);

	private static final Logger logger = LoggerFactory.getLogger(SamplingDefaults.class);

	/** Reads a checkpoint's {@code generation_config.json}, if it has one. */
	public static SamplingDefaults load(Path folder) {
		return of(TokenizerFiles.readJson(folder.resolve("generation_config.json")));
	}

	private static SamplingDefaults of(JsonNode config) {
		// Most files with no do_sample were never edited, so only an explicit false is
		// taken for a wish to decode greedily.
		boolean greedy = !config.path("do_sample").booleanValue(true);
		Double topK = number(config, "top_k", -1, Integer.MAX_VALUE);
		Double repetition = number(config, "repetition_penalty", 0.1, 10);
		return new SamplingDefaults(greedy ? Double.valueOf(0) : number(config, "temperature", 0, 2),
				number(config, "top_p", 0, 1), (topK != null) ? Math.max(0, topK.intValue()) : null,
				number(config, "min_p", 0, 1), (repetition != null) ? repetition.floatValue() : null);
	}

	/** The ranges are those that a request may use. */
	private static @Nullable Double number(JsonNode config, String name, double least, double most) {
		JsonNode value = config.path(name);
		if (value.isNumber() && value.doubleValue() >= least && value.doubleValue() <= most) {
			return value.doubleValue();
		}
		if (config.hasNonNull(name)) {
			logger.warn("Ignoring {} in generation_config.json: it is not a number from {} to {}", name, least, most);
		}
		return null;
	}

}

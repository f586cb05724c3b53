package dev.formwork.generation.scheduler;

import dev.formwork.model.LanguageModel;
import dev.formwork.support.Internal;
import jakarta.validation.constraints.Positive;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * How each model is shared between requests.
 *
 * @param batchSize the most sequences that run at once
 * @param prefillChunk the most prompt tokens that one pass reads
 * @param idlePrefillChunk the same for a sequence that has the model to itself; if null,
 * eight times as many on a GPU, and otherwise no more
 * @param kvBudget a cap on each model's KV caches; if null, they may take what
 * {@code formwork.memory.budget} leaves
 * @param sharePrefixesBetweenKeys whether one API key's prompts may speed up another's,
 * which lets each guess the other's
 * @param forcedTokens whether tokens that the grammar dictates are written without
 * sampling (jump-forward)
 * @param partialLogits whether only the allowed tokens' logits are computed, where few
 * are allowed
 * @param speculation whether a pass also verifies guesses at the next tokens
 */
@Internal
@Validated
@ConfigurationProperties("formwork.scheduler")
public record SchedulerProperties(@DefaultValue("16") @Positive int batchSize,
		@DefaultValue("256") @Positive int prefillChunk, @Positive @Nullable Integer idlePrefillChunk,
		@Nullable DataSize kvBudget, @DefaultValue("true") boolean prefixCache,
		@DefaultValue("false") boolean sharePrefixesBetweenKeys, @DefaultValue("true") boolean forcedTokens,
		@DefaultValue("true") boolean partialLogits, @DefaultValue("true") boolean speculation) {

	private static final int IDLE_CHUNKS = 8;

	int idlePrefillChunkFor(LanguageModel model) {
		int usual = Math.clamp((long) this.prefillChunk * (model.prefersLongPasses() ? IDLE_CHUNKS : 1), 1,
				Integer.MAX_VALUE);
		return (this.idlePrefillChunk != null) ? this.idlePrefillChunk : usual;
	}

}

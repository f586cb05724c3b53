package dev.formwork.admin;

import java.util.List;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/**
 * One choice in full. It holds only text and numbers, so that history keeps no grammar
 * alive.
 *
 * @param draftedTokens those of the sampled ones that had been guessed
 * @param reason why it ended, unless the model ended it
 * @param fields null until it has ended
 * @param omittedTokens those before {@code output} begins
 * @param latest the latest step that was probed
 * @param conflict the latest at which the model's first choice was forbidden
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
record ChoiceDetail(int index, int attempt, int promptRead, int cachedTokens, int tokens, int forcedTokens,
		int closingTokens, int draftedTokens, @Nullable String reason, @Nullable DocumentFields fields,
		int omittedTokens, List<Run> output, @Nullable DocumentPosition position, @Nullable ProbedStep latest,
		@Nullable ProbedStep conflict, List<Removal> removed, List<Diagnosis> diagnoses) {

	/** Tokens in a row that have one origin. */
	record Run(String origin, boolean drafted, String text) {
	}

	/**
	 * @param pointer null outside a document
	 * @param rules the innermost first
	 */
	@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
	record DocumentPosition(@Nullable String pointer, String expected, int allowedTokens,
			List<ContainerDetail> containers, List<SubschemaText> subschemas, List<RuleText> rules) {
	}

	/**
	 * A rule of a grammar that is open.
	 *
	 * @param text ends in an ellipsis if it is long
	 */
	record RuleText(String name, String text) {
	}

	@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
	record ContainerDetail(String pointer, String type, int count, List<String> missingKeys) {
	}

	/**
	 * @param text ends in an ellipsis if it is long
	 */
	record SubschemaText(String pointer, String text) {
	}

	/**
	 * @param token the token's number in the reply, from 1
	 * @param wanted the model's likeliest tokens
	 * @param allowed the likeliest within the mask, with their shares of what it left
	 */
	record ProbedStep(int token, double removed, List<ShownCandidate> wanted, List<ShownCandidate> allowed) {
	}

	record ShownCandidate(String text, double probability, boolean allowed) {
	}

	record Removal(int token, float probability) {
	}

}

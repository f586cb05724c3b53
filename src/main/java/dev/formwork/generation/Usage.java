package dev.formwork.generation;

/**
 * A request's token counts.
 *
 * @param cachedTokens the part of the prompt that came from the prefix cache
 * @param completionTokens of every choice and every attempt
 * @param reasoningTokens the part of those that was reasoning
 * @param acceptedPredictionTokens the part of those that speculation guessed
 * @param rejectedPredictionTokens its guesses that the model read and did not write
 */
public record Usage(int promptTokens, int cachedTokens, int completionTokens, int reasoningTokens,
		int acceptedPredictionTokens, int rejectedPredictionTokens) {

	public Usage(int promptTokens, int cachedTokens, int completionTokens, int reasoningTokens) {
		this(promptTokens, cachedTokens, completionTokens, reasoningTokens, 0, 0);
	}

	public int totalTokens() {
		return this.promptTokens + this.completionTokens;
	}

}

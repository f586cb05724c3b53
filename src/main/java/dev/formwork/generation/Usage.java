package dev.formwork.generation;

/**
 * A request's token counts.
 *
 * @param cachedTokens the part of the prompt that came from the prefix cache
 * @param completionTokens of every choice and every attempt
 * @param reasoningTokens the part of those that was reasoning
 */
public record Usage(int promptTokens, int cachedTokens, int completionTokens, int reasoningTokens) {

	public int totalTokens() {
		return this.promptTokens + this.completionTokens;
	}

}

package dev.formwork.generation;

import java.util.Map;

/**
 * How tokens are chosen among those that are allowed.
 *
 * @param temperature 0 takes the likeliest token
 * @param topK 0 for no limit
 * @param minTokens how many tokens must come before the model may choose to end
 * @param topLogprobs how many alternatives to report with each token's log probability;
 * {@link #NO_LOGPROBS} reports no log probabilities at all
 */
public record Sampling(double temperature, double topP, int topK, double minP, long seed, Penalties penalties,
		Map<Integer, Float> logitBias, int minTokens, int topLogprobs) {

	public static final int NO_LOGPROBS = -1;

	/**
	 * Penalties on the tokens that the reply already has.
	 *
	 * @param frequency subtracted from a logit for each time that its token occurs
	 * @param presence subtracted once
	 * @param repetition divides a positive logit and multiplies a negative one
	 */
	public record Penalties(float frequency, float presence, float repetition) {

		public static final Penalties NONE = new Penalties(0, 0, 1);

	}

}

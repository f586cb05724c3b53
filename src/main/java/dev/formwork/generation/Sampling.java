package dev.formwork.generation;

import java.util.Map;
import java.util.Set;

import dev.formwork.model.SamplingDefaults;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * How tokens are chosen among those that are allowed.
 *
 * @param temperature 0 takes the likeliest token
 * @param topK 0 for no limit
 * @param minTokens how many tokens must come before the model may choose to end
 * @param topLogprobs how many alternatives to report with each token's log probability;
 * {@link #NO_LOGPROBS} reports no log probabilities at all
 * @param leftToModel the settings that neither the request nor a property has set. Their
 * values here apply only if the model recommends none.
 */
public record Sampling(double temperature, double topP, int topK, double minP, long seed, Penalties penalties,
		Map<Integer, Float> logitBias, int minTokens, int topLogprobs, @Internal Set<Setting> leftToModel) {

	public static final int NO_LOGPROBS = -1;

	/** Leaves nothing to the model. */
	public Sampling(double temperature, double topP, int topK, double minP, long seed, Penalties penalties,
			Map<Integer, Float> logitBias, int minTokens, int topLogprobs) {
		this(temperature, topP, topK, minP, seed, penalties, logitBias, minTokens, topLogprobs, Set.of());
	}

	/** The settings that apply on a model with these recommendations. */
	@Internal
	public Sampling on(SamplingDefaults model) {
		return new Sampling(choose(Setting.TEMPERATURE, model.temperature(), this.temperature),
				choose(Setting.TOP_P, model.topP(), this.topP), choose(Setting.TOP_K, model.topK(), this.topK),
				choose(Setting.MIN_P, model.minP(), this.minP), this.seed,
				new Penalties(this.penalties.frequency(), this.penalties.presence(),
						choose(Setting.REPETITION_PENALTY, model.repetitionPenalty(), this.penalties.repetition())),
				this.logitBias, this.minTokens, this.topLogprobs);
	}

	/** Whether the likeliest token is always taken. */
	@Internal
	public boolean isGreedy() {
		return this.temperature == 0 || this.topK == 1;
	}

	private <T> T choose(Setting setting, @Nullable T recommended, T own) {
		return (recommended != null && this.leftToModel.contains(setting)) ? recommended : own;
	}

	/** The settings that a model may recommend. */
	@Internal
	public enum Setting {

		TEMPERATURE, TOP_P, TOP_K, MIN_P, REPETITION_PENALTY

	}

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

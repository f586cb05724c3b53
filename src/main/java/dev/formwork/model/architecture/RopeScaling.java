package dev.formwork.model.architecture;

import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;

import dev.formwork.model.ModelException;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Rope;

/**
 * A rotary embedding (RoPE), scaled for long contexts by the method that {@code
 * rope_type} names.
 *
 * @param scoreFactor what that method multiplies attention scores by
 */
record RopeScaling(Rope rope, float scoreFactor) {

	/**
	 * @param parameters the config's {@code rope_parameters}, or the older
	 * {@code rope_scaling}
	 * @param theta the base, unless the parameters have their own
	 */
	static RopeScaling read(ModelConfig parameters, double theta, int headSize) {
		parameters.refuse("partial_rotary_factor",
				parameters.number("partial_rotary_factor", 1) != 1 && !type(parameters).equals("proportional"));
		// YaRN scales both queries and keys, so the scores grow by its square.
		double length = length(parameters);
		return new RopeScaling(new Rope(frequencies(parameters, theta, headSize)), (float) (length * length));
	}

	/** The same for an embedding that turns, and scales, only a head's first columns. */
	static RopeScaling readPartial(ModelConfig parameters, double theta, int headSize, int turning) {
		return new RopeScaling(new Rope(frequencies(parameters, theta, turning), headSize, (float) length(parameters)),
				1);
	}

	static String type(ModelConfig parameters) {
		return parameters.text("rope_type", parameters.text("type", "default"));
	}

	private static double length(ModelConfig parameters) {
		return type(parameters).equals("yarn") ? yarnLength(parameters) : 1;
	}

	private static float[] frequencies(ModelConfig parameters, double theta, int headSize) {
		if (headSize == 0 || headSize % 2 != 0) {
			throw new ModelException("config.json implies a head of " + headSize + " columns, which cannot be paired");
		}
		double base = parameters.number("rope_theta", theta);
		String type = type(parameters);
		double turning = parameters.number("partial_rotary_factor", 1);
		IntToDoubleFunction kept = switch (type) {
			case "default" -> (_) -> 1;
			case "linear" -> (_) -> 1 / parameters.number("factor");
			case "proportional" ->
				(pair) -> (pair < (int) (turning * headSize / 2)) ? 1 / parameters.number("factor", 1) : 0;
			case "llama3" -> (pair) -> llama3(parameters, frequency(base, pair, headSize));
			case "yarn" -> (pair) -> yarn(parameters, base, pair, headSize);
			default -> throw new ModelException("config.json asks for RoPE scaling of the type " + type
					+ ", which is not supported: linear, llama3, proportional and yarn are");
		};
		float[] frequencies = new float[headSize / 2];
		for (int pair = 0; pair < frequencies.length; pair++) {
			frequencies[pair] = (float) (frequency(base, pair, headSize) * kept.applyAsDouble(pair));
			if (!Float.isFinite(frequencies[pair])) {
				throw new ModelException("The RoPE settings in config.json give no usable frequencies");
			}
		}
		return frequencies;
	}

	static double frequency(double base, int pair, int headSize) {
		return Math.pow(base, -2.0 * pair / headSize);
	}

	/**
	 * Llama 3's scaling: low frequencies are divided by the factor, high ones are kept,
	 * and those between are interpolated.
	 */
	private static double llama3(ModelConfig parameters, double frequency) {
		double turns = parameters.number("original_max_position_embeddings") * frequency / (2 * Math.PI);
		double slowed = 1 - ramp(turns, parameters.number("low_freq_factor"), parameters.number("high_freq_factor"));
		return 1 - slowed + slowed / parameters.number("factor");
	}

	/** YaRN's scaling: as {@link #llama3}, but interpolated by the pair's index. */
	private static double yarn(ModelConfig parameters, double base, int pair, int headSize) {
		double context = parameters.number("original_max_position_embeddings");
		DoubleUnaryOperator pairThatTurns = (times) -> headSize * Math.log(context / (2 * Math.PI * times))
				/ (2 * Math.log(base));
		double low = pairThatTurns.applyAsDouble(parameters.number("beta_fast", 32));
		double high = pairThatTurns.applyAsDouble(parameters.number("beta_slow", 1));
		if (parameters.flag("truncate", true)) {
			low = Math.floor(low);
			high = Math.ceil(high);
		}
		double slowed = ramp(pair, Math.max(low, 0), Math.min(high, headSize - 1));
		return 1 - slowed + slowed / parameters.number("factor");
	}

	private static double yarnLength(ModelConfig parameters) {
		double growth = 0.1 * Math.log(Math.max(1, parameters.number("factor")));
		double over = parameters.number("mscale", 0);
		double under = parameters.number("mscale_all_dim", 0);
		return parameters.number("attention_factor",
				(over > 0 && under > 0) ? (1 + growth * over) / (1 + growth * under) : 1 + growth);
	}

	private static double ramp(double value, double from, double to) {
		if (from == to) {
			return (value > to) ? 1 : 0;
		}
		return Math.clamp((value - from) / (to - from), 0, 1);
	}

}

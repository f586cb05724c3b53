package dev.formwork.constraint.confidence;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the model's probabilities say about one value.
 *
 * @param listed the probability of each value that the schema lists, by its JSON; empty
 * if it lists none
 */
record Estimate(double confidence, Map<String, Double> listed) {

	/**
	 * Scales the estimate down to a limit. Scored labels share out all the probability
	 * between them, even where the model has put most of it on a value that is not
	 * listed.
	 */
	Estimate atMost(double limit) {
		if (this.confidence <= limit) {
			return this;
		}
		Map<String, Double> scaled = new LinkedHashMap<>(this.listed);
		scaled.replaceAll((_, probability) -> probability * limit / this.confidence);
		return new Estimate(limit, scaled);
	}

}

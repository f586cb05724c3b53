package dev.formwork.constraint.confidence;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * Shares probability out among the values that a schema lists for one place.
 * <p>
 * The model is only asked about the path that the reply took, so of another path just the
 * first token is known. That token's probability is split evenly between the values that
 * it could begin: {@code "card} between {@code "card_lost"} and {@code "card_found"}.
 */
final class ListedOdds {

	private final Map<String, Double> probabilities = new LinkedHashMap<>();

	ListedOdds(List<String> listed) {
		listed.forEach((json) -> this.probabilities.put(json, 0.0));
	}

	/**
	 * @param symbols the beginning of a value, or all of it and what follows
	 */
	void credit(byte[] symbols, double probability) {
		List<String> begun = this.probabilities.keySet().stream().filter((json) -> begins(symbols, json)).toList();
		begun.forEach((json) -> this.probabilities.merge(json, probability / begun.size(), Double::sum));
	}

	/**
	 * Shares a probability out among labels that were scored.
	 * @param scored the share of each, by its JSON
	 * @return what the label with this text has got
	 */
	double share(double probability, Map<String, Double> scored, @Nullable String text) {
		double own = 0;
		for (Map.Entry<String, Double> label : scored.entrySet()) {
			this.probabilities.merge(label.getKey(), probability * label.getValue(), Double::sum);
			own += Scalar.JSON.readTree(label.getKey()).asString().equals(text) ? probability * label.getValue() : 0;
		}
		return own;
	}

	Map<String, Double> probabilities() {
		return this.probabilities;
	}

	/** Plain text has no opening quote, so a string may begin without one. */
	private static boolean begins(byte[] symbols, String json) {
		byte[] value = json.getBytes(StandardCharsets.UTF_8);
		boolean quoted = symbols.length > 0 && Spellings.isQuote(symbols[0]);
		int at = (value[0] == '"' && !quoted) ? 1 : 0;
		for (byte symbol : symbols) {
			if (at == value.length) {
				return value[0] == '"' || !(Character.isLetterOrDigit(symbol) || symbol == '.');
			}
			byte expected = value[at++];
			if (!((expected == '"') ? Spellings.isQuote(symbol) : Spellings.same(expected, symbol))) {
				return false;
			}
		}
		return symbols.length > 0;
	}

}

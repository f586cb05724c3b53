package dev.formwork.constraint.confidence;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.constraint.FieldReport;

/**
 * Corrects the probabilities of a document's strings and numbers by what the request's
 * text says of them. A choice from a list is left alone, so that it still adds up with
 * its alternatives.
 */
final class Grounding {

	/** Models are too sure of values that they word themselves. */
	private static final double POWER_WITHOUT_SOURCE = 1.5;

	/**
	 * The factor on the odds that two members are both right, if they quote the same
	 * words. It is not 0, because a first name may stand beside the full name.
	 */
	private static final double BOTH_RIGHT = 0.1;

	private Grounding() {
	}

	/**
	 * @param probabilities of the strings and numbers that are not from a list
	 * @return the confidence of each
	 */
	static Map<Scalar, Double> confidences(Map<Scalar, Double> probabilities, String document, Sources sources) {
		Map<Scalar, Double> confidences = new HashMap<>();
		Map<String, List<Quote>> byContainer = new HashMap<>();
		probabilities.forEach((scalar, probability) -> {
			String words = scalar.words(document).orElseThrow();
			sources.find(words)
				.ifPresentOrElse(
						(source) -> byContainer.computeIfAbsent(scalar.containerPointer(), (_) -> new ArrayList<>())
							.add(new Quote(scalar, words, source, probability)),
						() -> confidences.put(scalar, Math.pow(probability, POWER_WITHOUT_SOURCE)));
		});
		for (List<Quote> siblings : byContainer.values()) {
			for (Quote quote : siblings) {
				confidences.put(quote.scalar(), beside(quote.probability(), strongestRival(quote, siblings, sources)));
			}
		}
		return confidences;
	}

	/**
	 * A model that has nothing for a key often fills it with another key's words. Words
	 * that the text repeats can serve both.
	 */
	private static double strongestRival(Quote quote, List<Quote> siblings, Sources sources) {
		double strongest = 0;
		for (Quote other : siblings) {
			if (other.probability() > strongest && other.overlaps(quote) && !other.scalar().equals(quote.scalar())
					&& !sources.isRepeated(quote.words()) && !sources.isRepeated(other.words())) {
				strongest = other.probability();
			}
		}
		return strongest;
	}

	/** Bayes' rule, summed over the rival's being wrong or right. */
	private static double beside(double probability, double rival) {
		double right = probability * (1 - rival + BOTH_RIGHT * rival);
		return right / (right + 1 - probability);
	}

	private record Quote(Scalar scalar, String words, FieldReport.Source source, double probability) {

		boolean overlaps(Quote other) {
			return this.source.message() == other.source.message() && this.source.start() < other.source.end()
					&& other.source.start() < this.source.end();
		}

	}

}

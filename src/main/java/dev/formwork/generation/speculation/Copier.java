package dev.formwork.generation.speculation;

import dev.formwork.constraint.reply.Rehearsal;
import dev.formwork.generation.speculation.HitRates.Kind;
import dev.formwork.generation.speculation.HitRates.Source;
import dev.formwork.generation.speculation.SourceText.Match;
import org.jspecify.annotations.Nullable;

/**
 * Guesses that a reply goes on as a source text does where the two match, which is known
 * as prompt lookup. Inside a value only the value has to match, since the key before it
 * is not in the source. Immutable.
 *
 * @param source {@code PREDICTION} or {@code CONTEXT}
 * @param near where a prediction was last followed; the context is searched from its end
 */
record Copier(Source source, SourceText text, @Nullable Match match, int near) {

	/** A match this long is followed without looking for a longer one. */
	private static final int SURE_BYTES = 16;

	/** By the number of binary digits in a match's length, until rates are measured. */
	private static final double[] PRIORS = { 0.5, 0.02, 0.05, 0.15, 0.3, 0.55, 0.85 };

	private static final double PRIOR_IN_VALUE = 0.6;

	static Copier ofContext(SourceText text) {
		return new Copier(Source.CONTEXT, text, null, 0);
	}

	/** An empty reply matches a prediction's start. */
	static Copier ofPrediction(SourceText text) {
		return new Copier(Source.PREDICTION, text, (text.length() > 0) ? new Match(0, 0) : null, 0);
	}

	/**
	 * @param trail the reply, with the symbols
	 */
	Copier after(byte[] symbols, Trail trail) {
		boolean byValue = matchesValues(trail);
		Match longer = (this.match != null) ? this.text.extend(this.match, symbols) : null;
		if (longer != null && longer.length() >= Math.min(SURE_BYTES, byValue ? trail.valueBytes() : SURE_BYTES)) {
			return new Copier(this.source, this.text, longer, longer.end());
		}
		int most = Math.min(trail.text().length, byValue ? trail.valueBytes() : Trail.TEXT_BYTES);
		int from = (this.source == Source.PREDICTION) ? this.near : this.text.length();
		return new Copier(this.source, this.text, this.text.find(trail.text(), most, byValue, from), this.near);
	}

	/** A prediction has the keys too, and they tell its values apart. */
	private boolean matchesValues(Trail trail) {
		return trail.isInValue() && this.source == Source.CONTEXT;
	}

	/** Adds this source's candidate, and returns its token or -1. */
	int propose(Forecast forecast, Rehearsal place, Trail trail) {
		if (this.match == null) {
			return -1;
		}
		int token = this.text.tokenAt(this.match.end());
		token = (token >= 0) ? token : place.firstTokenOf(this.text.wordAt(this.match.end()));
		int length = Math.min(this.match.length(), Trail.TEXT_BYTES);
		int digits = Integer.SIZE - Integer.numberOfLeadingZeros(length);
		boolean isValue = isWholeValue(trail);
		int part = (place.cursor() == null) ? 0 : isValue ? 1 : trail.isInValue() ? 2 : 3;
		forecast.add(token, new Kind(this.source, digits, 4 * sequel(trail) + part),
				isValue ? PRIOR_IN_VALUE : PRIORS[digits]);
		return token;
	}

	private boolean isWholeValue(Trail trail) {
		return this.match != null && matchesValues(trail)
				&& this.match.length() >= Math.min(trail.valueBytes(), Trail.TEXT_BYTES);
	}

	/** How the source goes on, as a number; 0 if it does not hold the open value. */
	@SuppressWarnings("EnumOrdinal")
	int sequel(Trail trail) {
		return (this.match == null || (matchesValues(trail) && !isWholeValue(trail))) ? 0
				: 1 + this.text.sequelAt(this.match.end()).ordinal();
	}

}

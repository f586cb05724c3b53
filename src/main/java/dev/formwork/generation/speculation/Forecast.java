package dev.formwork.generation.speculation;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.constraint.reply.Rehearsal;
import dev.formwork.generation.speculation.HitRates.Kind;
import dev.formwork.generation.speculation.HitRates.Source;
import org.jspecify.annotations.Nullable;

/**
 * The sources' candidates for one token. The one whose kind is most often right wins. Its
 * probability is the measured rate of winners like it, since a candidate is worth less
 * when a strong rival contradicts it.
 */
final class Forecast {

	private static final int WINNER_GRADES = 10;

	private static final int RIVAL_GRADES = 4;

	private final HitRates rates;

	private final Rehearsal place;

	private final List<Candidate> candidates = new ArrayList<>();

	Forecast(HitRates rates, Rehearsal place) {
		this.rates = rates;
		this.place = place;
	}

	/** Leaves out a token that the grammar forbids, or -1. */
	void add(int token, Kind kind, double prior) {
		Rehearsal after = (token >= 0) ? placeAfter(token) : null;
		if (after != null) {
			this.candidates.add(new Candidate(token, after, kind, this.rates.of(kind, prior)));
		}
	}

	private @Nullable Rehearsal placeAfter(int token) {
		for (Candidate candidate : this.candidates) {
			if (candidate.token() == token) {
				return candidate.after();
			}
		}
		return this.place.after(token);
	}

	@Nullable Candidate best() {
		Candidate best = null;
		for (Candidate candidate : this.candidates) {
			best = (best == null || candidate.probability() > best.probability()) ? candidate : best;
		}
		if (best == null) {
			return null;
		}
		double rival = 0;
		for (Candidate candidate : this.candidates) {
			rival = (candidate.token() != best.token()) ? Math.max(rival, candidate.probability()) : rival;
		}
		Kind kind = new Kind(Source.BEST, (int) (best.probability() * WINNER_GRADES), (int) (rival * RIVAL_GRADES));
		return new Candidate(best.token(), best.after(), kind, this.rates.of(kind, best.probability()));
	}

	void learn(int actual) {
		Candidate best = best();
		if (best != null) {
			this.rates.count(best.kind(), best.token() == actual);
		}
		this.candidates.forEach((candidate) -> this.rates.count(candidate.kind(), candidate.token() == actual));
	}

	record Candidate(int token, Rehearsal after, Kind kind, double probability) {
	}

}

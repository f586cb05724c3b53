package dev.formwork.generation.speculation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.constraint.Place;
import dev.formwork.constraint.reply.Rehearsal;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.generation.speculation.Forecast.Candidate;
import dev.formwork.generation.speculation.HitRates.Kind;
import dev.formwork.generation.speculation.HitRates.Source;
import dev.formwork.support.Internal;

import static dev.formwork.generation.speculation.ReplyHistory.mix;

/**
 * Guesses one sequence's next tokens.
 * <p>
 * Say that a reply stands at <code>{"name": "Mar</code>, and the prompt has "I am Marta
 * Kowalska and". The {@link Copier} finds "Mar" there, and proposes the tokens up to
 * "Kowalska" and then " and". But the {@link ReplyHistory} says that this field closes
 * with <code>",</code> when a lower-case word follows two others, and that has been right
 * more often. The history goes on with the model's usual line break, and the grammar
 * forces the next key. The draft stops at that key's value, of which no source is sure.
 */
@Internal
public final class Drafter {

	/**
	 * A less likely guess is not worth its own drafting, even if it were free to read.
	 */
	private static final double LEAST_PROBABILITY = 0.15;

	/** Only a costly grammar needs so long, and the whole batch waits for it. */
	private static final long LONGEST_DRAFTING_NANOS = Duration.ofMillis(10).toNanos();

	private static final double GRAMMAR_PRIOR = 0.8;

	/** In the history: the value went on as its source does. */
	private static final int COPY = -2;

	/** Whitespace depends on so many tokens, whatever the schema. */
	private static final int STYLE_TOKENS = 2;

	/** More spaces in a value count as so many. */
	private static final int MOST_SPACES = 4;

	private final ReplyHistory history;

	private final HitRates rates;

	private final Lexicon lexicon;

	private final Subject subject;

	private final SourceText context;

	private State state;

	/**
	 * Indexes the end of the prompt, and the prediction.
	 * @param prediction the tokens that the client expects, if any
	 * @param start where the reply stands before its first token
	 */
	public Drafter(Experience experience, Subject subject, Lexicon lexicon, int[] prompt, int[] prediction,
			Place start) {
		this.history = experience.history;
		this.rates = experience.rates(subject.greedy());
		this.lexicon = lexicon;
		this.subject = subject;
		this.context = new SourceText(lexicon);
		Arrays.stream(prompt, Math.max(0, prompt.length - SourceText.SEARCHED_BYTES / 2), prompt.length)
			.forEach(this.context::append);
		SourceText predicted = new SourceText(lexicon);
		Arrays.stream(prediction).forEach(predicted::append);
		this.state = new State(Rehearsal.at(start, lexicon, -1), Trail.START, Copier.ofContext(this.context),
				Copier.ofPrediction(predicted));
	}

	/**
	 * Follows the reply, and learns from each token that the model chose.
	 * @param place where the reply stands after the token
	 */
	public void onToken(int token, boolean sampled, Place place) {
		Rehearsal after = Rehearsal.at(place, this.lexicon, token);
		State before = this.state;
		Forecast forecast = new Forecast(this.rates, before.place());
		int copied = sampled ? propose(before, forecast) : -1;
		this.context.append(token);
		this.state = after(before, token, after);
		if (sampled) {
			forecast.learn(token);
			int action = this.state.trail().isInValue() ? ((token == copied) ? COPY : ReplyHistory.NOTHING) : token;
			contextsOf(before).forEach((known) -> this.history.learn(known.hash(), known.ofTokens() ? token : action));
		}
	}

	/**
	 * The likeliest way on, for as long as it stays likely. A guess that would end the
	 * reply is left out, since no pass has to read it.
	 * @param forcing whether jump-forward is on
	 */
	public List<Guess> draft(int mostTokens, boolean forcing) {
		List<Guess> guesses = new ArrayList<>();
		State at = this.state;
		double probability = 1;
		long start = System.nanoTime();
		for (int room = mostTokens; room > 0 && System.nanoTime() - start < LONGEST_DRAFTING_NANOS;) {
			Forecast forecast = new Forecast(this.rates, at.place());
			propose(at, forecast);
			Candidate best = forecast.best();
			probability *= (best != null) ? best.probability() : 0;
			if (best == null || probability < LEAST_PROBABILITY) {
				break;
			}
			IntStream.Builder tokens = IntStream.builder().add(best.token());
			BitSet needLogits = new BitSet();
			int count = 1;
			at = after(at, best.token(), best.after());
			while (forcing && count <= room && at.place().forcedTokens().length > 0) {
				for (int token : at.place().forcedTokens()) {
					Rehearsal next = at.place().after(token);
					if (next == null || count > room) {
						return guesses;
					}
					needLogits.set(count++ - 1, at.place().judges(token));
					tokens.add(token);
					at = after(at, token, next);
				}
			}
			if (count > room || at.place().isFinished()) {
				break;
			}
			needLogits.set(count - 1);
			guesses.add(new Guess(tokens.build().toArray(), needLogits, probability));
			room -= count;
		}
		return guesses;
	}

	private State after(State before, int token, Rehearsal place) {
		byte[] symbols = this.lexicon.symbols(token);
		Trail trail = before.trail().after(token, symbols, place.cursor());
		return new State(place, trail, before.context().after(symbols, trail),
				before.prediction().after(symbols, trail));
	}

	/** Adds every source's candidate, and returns the context's token or -1. */
	private int propose(State at, Forecast forecast) {
		forecast.add(at.place().suggestedToken(), new Kind(Source.GRAMMAR, 0, 0), GRAMMAR_PRIOR);
		at.prediction().propose(forecast, at.place(), at.trail());
		int copied = at.context().propose(forecast, at.place(), at.trail());
		for (Context known : contextsOf(at)) {
			int prediction = this.history.predictionOf(known.hash());
			int record = this.history.recordOf(known.hash());
			forecast.add((prediction == COPY) ? copied : prediction, new Kind(Source.HISTORY, record, known.order()),
					ReplyHistory.chanceAfter(record));
		}
		return copied;
	}

	/** What the history is asked about a place in a document, in several ways. */
	private List<Context> contextsOf(State at) {
		JsonCursor cursor = at.place().cursor();
		if (cursor == null) {
			return List.of();
		}
		Trail trail = at.trail();
		long style = mix(mix(this.subject.owner(), cursor.position().hashCode()), cursor.isInArray() ? 1 : 0);
		long field = trail.withSkeleton(mix(style, this.subject.schema()), Trail.SKELETON_TOKENS);
		if (!trail.isInValue()) {
			return List.of(new Context(field, 0, true), new Context(trail.withSkeleton(style, STYLE_TOKENS), 1, true));
		}
		int sequel = at.context().sequel(trail);
		return List.of(new Context(mix(field, trail.value()), 2, true),
				new Context(mix(mix(field, sequel), Math.min(trail.spaces(), MOST_SPACES)), 3, false),
				new Context(mix(mix(field, sequel), -1), 4, false), new Context(mix(style, sequel), 5, false));
	}

	/**
	 * Whose replies a drafter may learn from.
	 *
	 * @param owner a hash of the tenant
	 * @param schema a hash of the request's schemas
	 * @param greedy whether the likeliest token is always taken, which is easier to guess
	 */
	public record Subject(long owner, long schema, boolean greedy) {
	}

	private record State(Rehearsal place, Trail trail, Copier context, Copier prediction) {
	}

	/**
	 * @param order which way of asking this is
	 * @param ofTokens whether it predicts any token, or only {@link #COPY} or the token
	 * that closes the value
	 */
	private record Context(long hash, int order, boolean ofTokens) {
	}

}

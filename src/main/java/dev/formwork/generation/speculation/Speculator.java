package dev.formwork.generation.speculation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

import dev.formwork.constraint.Place;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a sequence's {@link Drafter} from harming it. The drafter is made only once it is
 * asked for a guess, and is dropped if it fails: a guess may lead the grammar into more
 * work than its limit allows, on a way that the reply never takes.
 */
@Internal
public final class Speculator {

	private static final Logger logger = LoggerFactory.getLogger(Speculator.class);

	private final String requestId;

	private final Place start;

	/** Null once the drafter has been made, or if there is to be none. */
	private @Nullable BiFunction<Experience, Place, Drafter> drafters;

	/** What jump-forward writes before the first pass. */
	private final List<Written> unseen = new ArrayList<>();

	private @Nullable Drafter drafter;

	public Speculator(String requestId, @Nullable BiFunction<Experience, Place, Drafter> drafters, Place start) {
		this.requestId = requestId;
		this.drafters = drafters;
		this.start = start;
	}

	/** See {@link Drafter#onToken}. */
	public void onToken(int token, boolean sampled, Place place) {
		if (this.drafter != null) {
			try {
				this.drafter.onToken(token, sampled, place);
			}
			catch (RuntimeException ex) {
				giveUp(ex);
			}
		}
		else if (sampled) {
			// The first pass has asked for no guess, so speculation is off.
			stop();
		}
		else if (this.drafters != null) {
			this.unseen.add(new Written(token, place));
		}
	}

	/** See {@link Drafter#draft}. */
	public List<Guess> guess(Experience experience, int mostTokens, boolean forcing) {
		try {
			if (this.drafters != null) {
				this.drafter = this.drafters.apply(experience, this.start);
				this.drafters = null;
				List.copyOf(this.unseen).forEach((written) -> onToken(written.token(), false, written.place()));
				this.unseen.clear();
			}
			return (this.drafter != null) ? this.drafter.draft(mostTokens, forcing) : List.of();
		}
		catch (RuntimeException ex) {
			giveUp(ex);
			return List.of();
		}
	}

	/** Lets go of the drafter's memory. Nothing is guessed afterwards. */
	public void stop() {
		this.drafters = null;
		this.drafter = null;
		this.unseen.clear();
	}

	private void giveUp(RuntimeException cause) {
		stop();
		logger.warn("Request {} goes on without speculation", this.requestId, cause);
	}

	private record Written(int token, Place place) {
	}

}

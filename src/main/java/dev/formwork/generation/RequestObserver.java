package dev.formwork.generation;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.FallbackEvent;
import org.jspecify.annotations.Nullable;

/** Is told of every request's start, fallbacks and end, on the request's thread. */
public interface RequestObserver {

	void onStart(RequestTrace request);

	/**
	 * Called for each fallback event.
	 * @param schema the one that the event concerns, if any
	 */
	void onFallback(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema);

	/** Called once, when the request has its {@link RequestTrace#ending()}. */
	void onEnd(RequestTrace request);

	/** Takes measurements on the model's thread, so it must be quick and never block. */
	interface Timings {

		void queued(long nanos);

		/** From the request's arrival. */
		void firstToken(long nanos);

		/** From one sampled token to the next. */
		void betweenTokens(long nanos);

		void masked(long nanos);

		void wrote(Origin origin);

		/** A pass has read so many guesses. */
		default void drafted(int guesses) {
		}

		/** The model wrote a token that had been guessed. */
		default void guessed() {
		}

	}

}

package dev.formwork.generation;

import java.util.List;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.support.Internal;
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

	/**
	 * Whether each value's confidence is to be worked out, even where the client has not
	 * asked.
	 */
	@Internal
	default boolean wantsFields() {
		return false;
	}

	/** Tells each of several observers in turn. */
	@Internal
	static RequestObserver all(List<RequestObserver> observers) {
		return new RequestObserver() {

			@Override
			public void onStart(RequestTrace request) {
				observers.forEach((observer) -> observer.onStart(request));
			}

			@Override
			public void onFallback(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema) {
				observers.forEach((observer) -> observer.onFallback(request, event, schema));
			}

			@Override
			public void onEnd(RequestTrace request) {
				observers.forEach((observer) -> observer.onEnd(request));
			}

			@Override
			public boolean wantsFields() {
				return observers.stream().anyMatch(RequestObserver::wantsFields);
			}

		};
	}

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

package dev.formwork.generation.scheduler;

import java.util.List;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.Place;
import dev.formwork.support.Internal;

/**
 * Follows a sequence for the dashboard and the metrics. It is called on the model's
 * thread, except where a method says otherwise, so it must be quick and never block.
 */
@Internal
public interface SequenceObserver {

	SequenceObserver NONE = new SequenceObserver() {
	};

	/** Called on the thread that creates the sequence. */
	default void onCreated(Place place) {
	}

	/** The sequence has left the queue, for the first time or after a pre-emption. */
	default void onAdmitted() {
	}

	default void onPreempted() {
	}

	/** Called once, with how much of the prompt came from another sequence's KV cache. */
	default void onPrefixReused(int tokens) {
	}

	/** A forward pass is about to read the sequence up to this length. */
	default void onReading(int length) {
	}

	/** Asked once in each step that samples: whether to call {@link #probe} in it. */
	default boolean wantsProbe() {
		return false;
	}

	default void onMasked(long nanos) {
	}

	/**
	 * Shows a step's whole row of logits and its mask, before either is adjusted.
	 * @param position how many tokens the reply has
	 * @param size how many of the logits belong to tokens
	 */
	default void probe(int position, float[] logits, int size, AllowedTokens allowed) {
	}

	default void onToken(int token, Origin origin, List<Piece> pieces, Place place) {
	}

	/** A pass has read so many guesses at the next tokens. */
	default void onDrafted(int guesses) {
	}

	/** The latest token was one of those guesses. */
	default void onGuessed() {
	}

	/** The sequence has ended or was cancelled. Any thread may call this, repeatedly. */
	default void onOver() {
	}

	/** The sequence is told to end before the model is done. */
	default void onInterrupted(String reason) {
	}

}

package dev.formwork.constraint;

import java.util.List;

import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.support.Internal;

/** Hears what a {@link JsonSchemaLogitsProcessor} decides, on the model's thread. */
public interface DecodingListener {

	/** A token has joined the sequence, and has written these pieces. */
	void onToken(int token, Origin origin, List<Piece> pieces);

	void onFallback(FallbackEvent event);

	/** The mask forbade what the model wanted, and that may have changed a value. */
	@Internal
	default void onConflict(Conflict conflict) {
	}

	/** What earlier tokens wrote, and was held back, turns out to be these pieces. */
	void onRelease(List<Piece> pieces);

	/** The last call. */
	void onEnd(Outcome outcome);

	/** Who chose a token. */
	enum Origin {

		SAMPLED,

		/** The grammar left no choice. */
		FORCED,

		/** It ends the reasoning or the document on the model's behalf. */
		CLOSING

	}

	enum Outcome {

		/** The model wrote all that it meant to. */
		COMPLETE,

		/** The model was interrupted, but every document is whole. */
		CLOSED_EARLY,

		/** A document is unfinished or missing. */
		TRUNCATED,

		/** The engine failed, and no valid ending could be written. */
		FAILED

	}

}

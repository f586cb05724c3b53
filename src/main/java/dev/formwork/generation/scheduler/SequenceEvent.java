package dev.formwork.generation.scheduler;

import java.util.List;

import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/** What the model's thread tells a request's thread about a sequence. */
@Internal
public sealed interface SequenceEvent {

	/**
	 * A token has joined the reply.
	 *
	 * @param pieces the output that it adds, which is empty while that is held back
	 * @param logprob null unless the request asks for log probabilities
	 * @param guessed whether it was sampled, and a draft had it too
	 */
	record Token(int id, Origin origin, List<Piece> pieces, @Nullable TokenLogprob logprob,
			boolean guessed) implements SequenceEvent {
	}

	/** A pass has read so many guesses at tokens that the model samples. */
	record Drafted(int guesses) implements SequenceEvent {
	}

	record Fallback(FallbackEvent event) implements SequenceEvent {
	}

	/** The mask forbade the token that the model wanted. */
	record Conflicted(Conflict conflict) implements SequenceEvent {
	}

	/** Output of earlier tokens that was held back. */
	record Release(List<Piece> pieces) implements SequenceEvent {
	}

	record End(Outcome outcome) implements SequenceEvent {
	}

	/**
	 * The sequence cannot be served now, though it may be on another try.
	 *
	 * @param reason a sentence for the client
	 */
	record Dropped(String reason) implements SequenceEvent {
	}

}

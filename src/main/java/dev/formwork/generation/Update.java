package dev.formwork.generation;

import java.util.List;

import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.conflict.Conflict;
import org.jspecify.annotations.Nullable;

/** What the model's thread tells a request's thread about a sequence. */
sealed interface Update {

	record Token(int id, Origin origin, List<Piece> pieces, @Nullable TokenLogprob logprob) implements Update {
	}

	record Fallback(FallbackEvent event) implements Update {
	}

	record Conflicted(Conflict conflict) implements Update {
	}

	record Release(List<Piece> pieces) implements Update {
	}

	record End(Outcome outcome) implements Update {
	}

	/** The model was stopped before the sequence could end. */
	record Dropped() implements Update {
	}

}

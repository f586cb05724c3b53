package dev.formwork.generation;

import java.util.Locale;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/** Ends a request with an error that its client should see. */
public final class GenerationException extends RuntimeException {

	private final Kind kind;

	private final transient @Nullable Completion partial;

	@Internal
	public GenerationException(Kind kind, String message) {
		this(kind, message, null);
	}

	GenerationException(Kind kind, String message, @Nullable Completion partial) {
		super(message);
		this.kind = kind;
		this.partial = partial;
	}

	/** Refuses a request that may succeed once others have ended. */
	static GenerationException busy(String reason) {
		return new GenerationException(Kind.QUEUE_FULL, "The server is busy: " + reason + ". Try again shortly.");
	}

	static GenerationException cancelled() {
		return new GenerationException(Kind.REQUEST_CANCELLED, "An operator cancelled this request.");
	}

	public Kind kind() {
		return this.kind;
	}

	/** What the failed choice had written. */
	public @Nullable Completion partial() {
		return this.partial;
	}

	public enum Kind {

		MODEL_NOT_FOUND, MODEL_UNAVAILABLE, INVALID_MESSAGES, INVALID_LOGIT_BIAS, CONTEXT_LENGTH_EXCEEDED, QUEUE_FULL,
		OUTPUT_INVALID, REQUEST_CANCELLED, ENGINE_FAULT, SERVER_STOPPING, VALUE_OVERRULED, MODEL_UNUSABLE,
		REQUEST_TIMEOUT;

		public String code() {
			return name().toLowerCase(Locale.ROOT);
		}

	}

}

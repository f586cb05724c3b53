package dev.formwork.grammar;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Ending} as an immutable linked list. The endings at successive places in a
 * document share their far parts, so whatever is worked out for a part can be kept by its
 * identity. No placeholder spans two parts.
 * <p>
 * Where items or keys must differ from earlier ones, a shared part may name values that
 * the document has taken since. It is then good for its size alone. The first part is
 * always right up to the end of its first placeholder, or to its own end if it has none.
 */
@Internal
public final class EndingPart {

	private final Ending text;

	private final @Nullable EndingPart rest;

	private final int length;

	public EndingPart(Ending text, @Nullable EndingPart rest) {
		this.text = text;
		this.rest = rest;
		this.length = Math.addExact(text.bytes().length, lengthOf(rest));
	}

	/** The bytes in a part and in all that follow it. */
	public static int lengthOf(@Nullable EndingPart part) {
		return (part == null) ? 0 : part.length;
	}

	/** This part alone. The offsets of its placeholders count from its own start. */
	public Ending text() {
		return text;
	}

	public @Nullable EndingPart rest() {
		return rest;
	}

	/** Whether this part, or one that follows it, has a placeholder. */
	public boolean hasPlaceholder() {
		EndingPart part = this;
		while (part != null && part.text.placeholders().isEmpty()) {
			part = part.rest;
		}
		return part != null;
	}

}

package dev.formwork.grammar;

import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * A place in a document, from which the document can be finished.
 * <p>
 * The matcher is a pushdown automaton with a single stack. A general parser needs one
 * stack for each alternative, but all alternatives of a schema agree on where JSON's
 * brackets and quotes are. So each level of the stack holds <em>candidates</em>: the
 * alternatives that the bytes so far still fit. A value that ends tells the level above
 * which of its constraints it satisfied; {@link ValueStart} has an example.
 * <p>
 * The text {@code {"a":1}} passes through {@link ValueStart}, {@link ContainerState},
 * {@link StringState} for the key, {@link BeforeColon}, another ValueStart,
 * {@link NumberState} and {@link DocumentEnd}.
 * <p>
 * States are immutable and point to their parents, so trying a byte needs no undoing, and
 * copying a matcher copies one reference. Some fields cache results. Threads may race on
 * those, since they would compute the same.
 * <p>
 * {@link #step} alone defines the language. {@link #collect} is the fast way to ask it
 * about many tokens at once, and must agree with it.
 */
abstract class ParseState {

	/** The ending from here, once it has been asked for. */
	@Nullable Ending ending;

	@Nullable EndingPart endingInParts;

	/** The state after one more byte, or null if the byte may not come. */
	abstract @Nullable ParseState step(int b);

	/** Allows the tokens below {@code node} whose remaining bytes may come from here. */
	void collect(TokenNode node, MaskWalk walk) {
		walk.stepThrough(node, this);
	}

	/**
	 * The next few bytes of the shortest ending. Not for a state that {@link #canEnd}.
	 */
	abstract byte[] nextEndingBytes();

	boolean canEnd() {
		return false;
	}

	Matcher.@Nullable Cap reachedCap() {
		return null;
	}

	/** The start of the innermost value that is being written, or is about to be. */
	abstract @Nullable ValueStart valueStart();

	/** The innermost open container. */
	@Nullable ContainerState container() {
		ValueStart valueStart = valueStart();
		return (valueStart == null) ? null : valueStart.parent;
	}

	final String pointer() {
		ValueStart valueStart = valueStart();
		return (valueStart == null) ? "" : valueStart.path();
	}

	abstract String expected();

	/** Unwraps a value that could be null only at a dead end, which would be a bug. */
	static <T> T requireLive(@Nullable T value) {
		if (value == null) {
			throw new IllegalStateException("The matcher is at a dead end");
		}
		return value;
	}

	final @Nullable ParseState step(byte[] bytes) {
		ParseState state = this;
		for (int i = 0; i < bytes.length && state != null; i++) {
			state = state.step(bytes[i] & 0xFF);
		}
		return state;
	}

}

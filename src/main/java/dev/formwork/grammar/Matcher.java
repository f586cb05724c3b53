package dev.formwork.grammar;

import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Follows one JSON document through the grammar of a schema.
 * <p>
 * No method takes much more than half a second. One that would throws a
 * {@link dev.formwork.schema.SchemaException}, and the matcher stays where it was.
 */
public interface Matcher extends TokenMatcher {

	/** The tokens that may come next, end tokens included where {@link #canEnd()}. */
	TokenMask mask();

	/**
	 * Clears from a filled mask the tokens that start an escape where every character
	 * that may come can be written without one. Every value can still be written, and the
	 * mask does not become empty.
	 */
	void dropNeedlessEscapes(long[] words);

	/**
	 * The bytes that must come next, up to the first choice. Spelling a character as an
	 * escape where it needs none does not count as a choice.
	 */
	@Override
	byte[] forcedBytes();

	/**
	 * The length of the {@link #ending()}, or {@link Integer#MAX_VALUE} if finding that
	 * is too much work. After such a failure, it is not tried again for some bytes.
	 * <p>
	 * Asking at every token is cheap, however long the ending is. Where many unique items
	 * or keys are still required, the answer is an estimate from an earlier place, and
	 * errs on the long side.
	 */
	@Override
	int endingLength();

	/** The shortest way to finish the document from here. */
	Ending ending();

	/** The ending that {@link #endingLength()} measures, at the same small cost. */
	@Internal
	default EndingPart endingInParts() {
		return new EndingPart(ending(), null);
	}

	/** The run of whitespace or digits that may not grow any longer here, if any. */
	@Nullable Cap reachedCap();

	/**
	 * Whether a number is open that no digits can bring within its schema without an
	 * exponent, such as 250 under {@code maximum: 100}. False once its {@code e} has
	 * come.
	 */
	@Internal
	default boolean needsExponent() {
		return false;
	}

	/** The place in the output that is being written, as a JSON pointer. */
	String pointer();

	/** The arrays and objects around this place, the outermost first. */
	List<OpenContainer> openContainers();

	/**
	 * Pointers into the schema, to the subschemas that the value at this place must pass.
	 */
	List<String> schemaPointers();

	/**
	 * The values that the schema lists for the open or coming value, each as JSON,
	 * whatever has been written of it. Empty if the value may be anything but a listed
	 * scalar, or if there are more than {@code most}.
	 */
	@Internal
	default List<String> listedValues(int most) {
		return List.of();
	}

	@Override
	void fillMask(long[] words);

	@Override
	boolean advance(int token);

	@Override
	boolean advance(byte[] bytes);

	@Override
	boolean canEnd();

	@Override
	boolean isFinished();

	@Override
	String expected();

	/**
	 * Whether a string is open that a context-free grammar governs, and not the schema.
	 */
	@Internal
	default boolean isInGrammarText() {
		return false;
	}

	/** An independent matcher at the same place, cheap enough to try a token with. */
	Matcher copy();

	enum Cap {

		WHITESPACE, DIGITS

	}

}

package dev.formwork.grammar;

import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Follows one document through a grammar. It only ever stands where the document can
 * still be finished, so its mask is never empty. For one thread at a time.
 * <p>
 * No method takes much more than half a second. One that would throws a
 * {@link dev.formwork.schema.SchemaException}, and the matcher stays where it was.
 */
public interface Matcher {

	/** The tokens that may come next, end tokens included where {@link #canEnd()}. */
	TokenMask mask();

	/**
	 * Writes the {@link #mask()} over {@code words}, in which bit {@code i % 64} of word
	 * {@code i / 64} is token i.
	 */
	void fillMask(long[] words);

	/**
	 * Clears from a filled mask the tokens that start an escape where every character
	 * that may come can be written without one. Every value can still be written, and the
	 * mask does not become empty.
	 */
	void dropNeedlessEscapes(long[] words);

	/** Consumes a text token; returns false, and stays put, if the mask lacks it. */
	boolean advance(int token);

	/** Consumes bytes; returns false, and stays put, unless all of them may come. */
	boolean advance(byte[] bytes);

	/** Whether the bytes so far are a whole document. */
	boolean canEnd();

	/** Whether the document is whole and no byte may follow. */
	boolean isFinished();

	/**
	 * The bytes that must come next, up to the first choice. Spelling a character as an
	 * escape where it needs none does not count as a choice.
	 */
	byte[] forcedBytes();

	/**
	 * The length of the {@link #ending()}, or {@link Integer#MAX_VALUE} if finding that
	 * is too much work. After such a failure, it is not tried again for some bytes.
	 * <p>
	 * Asking at every token is cheap, however long the ending is. Where many unique items
	 * or keys are still required, the answer is an estimate from an earlier place, and
	 * errs on the long side.
	 */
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

	/** What may come next, in words. */
	String expected();

	/** An independent matcher at the same place, cheap enough to try a token with. */
	Matcher copy();

	enum Cap {

		WHITESPACE, DIGITS

	}

}

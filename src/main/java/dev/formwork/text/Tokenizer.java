package dev.formwork.text;

import java.util.OptionalInt;

/** A model's tokenizer. Safe for use by several threads. */
public interface Tokenizer {

	Vocabulary vocabulary();

	/**
	 * Tokenizes text that continues an output. The tokens' bytes are exactly the text's
	 * UTF-8: nothing is normalised, no space is put in front, and whatever looks like a
	 * control token stays text.
	 */
	int[] encode(String text);

	/** The id of the added token that is spelled so, such as {@code <think>}. */
	OptionalInt addedToken(String spelling);

}

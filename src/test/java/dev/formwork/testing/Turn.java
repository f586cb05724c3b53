package dev.formwork.testing;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * What a {@link Script} sees at one step, and the logits that it sets. They start as
 * noise between 0 and 1 that depends on every token so far.
 *
 * @param written the reply so far, control tokens spelled out
 * @param spellings by token, for the first {@code vocabularySize} of the logits
 */
@SuppressWarnings("ArrayRecordComponent")
public record Turn(String prompt, byte[] written, float[] logits, int vocabularySize, IntFunction<byte[]> spellings,
		int[] endTokens) {

	public String output() {
		return new String(this.written, StandardCharsets.UTF_8);
	}

	public void boost(String spelling, float amount) {
		byte[] wanted = ScriptedTokenizer.utf8(spelling);
		for (int token = 0; token < this.vocabularySize; token++) {
			this.logits[token] += Arrays.equals(this.spellings.apply(token), wanted) ? amount : 0;
		}
	}

	/** The longest token that the text has at {@code at}, or the end token at its end. */
	int longestToken(byte[] text, int at) {
		return IntStream.range(0, this.vocabularySize)
			.filter((token) -> ScriptedTokenizer.startsWith(text, at, this.spellings.apply(token)))
			.boxed()
			.max(Comparator.comparingInt((token) -> this.spellings.apply(token).length))
			.orElse(this.endTokens[0]);
	}

	/** Boosts the tokens that the text has at {@code at}, longer ones more. */
	void continueWith(byte[] text, int at, float amount) {
		for (int token = 0; token < this.vocabularySize; token++) {
			byte[] spelling = this.spellings.apply(token);
			this.logits[token] += ScriptedTokenizer.startsWith(text, at, spelling) ? amount + 10 * spelling.length : 0;
		}
		if (at == text.length) {
			this.logits[this.endTokens[0]] += amount;
		}
	}

}

package dev.formwork.openai;

import java.nio.charset.StandardCharsets;
import java.util.AbstractList;
import java.util.List;
import java.util.stream.IntStream;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A token's log probability.
 *
 * @param token its text, which cannot show part of a character as {@code bytes} can
 * @param topLogprobs absent in an alternative
 */
@Internal
public record Logprob(String token, double logprob, List<Integer> bytes,
		@JsonInclude(JsonInclude.Include.NON_NULL) @JsonProperty("top_logprobs") @Nullable List<Logprob> topLogprobs) {

	/**
	 * A view that makes each element as it is serialized. A copy would take four times
	 * the memory of the tokens, for as long as the client takes to read it.
	 */
	public static List<Logprob> of(List<TokenLogprob> tokens) {
		return new AbstractList<>() {

			@Override
			public Logprob get(int index) {
				TokenLogprob token = tokens.get(index);
				return Logprob.of(token,
						token.alternatives().stream().map((other) -> Logprob.of(other, null)).toList());
			}

			@Override
			public int size() {
				return tokens.size();
			}

		};
	}

	private static Logprob of(TokenLogprob token, @Nullable List<Logprob> alternatives) {
		byte[] bytes = token.bytes();
		return new Logprob(new String(bytes, StandardCharsets.UTF_8), token.logprob(),
				IntStream.range(0, bytes.length).mapToObj((i) -> bytes[i] & 0xFF).toList(), alternatives);
	}

}

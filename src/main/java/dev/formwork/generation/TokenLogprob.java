package dev.formwork.generation;

import java.util.List;

/**
 * A token's log probability among the tokens that were allowed in its place.
 *
 * @param alternatives the likeliest of those, best first
 */
@SuppressWarnings("ArrayRecordComponent")
public record TokenLogprob(byte[] bytes, double logprob, List<TokenLogprob> alternatives) {
}

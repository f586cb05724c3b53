package dev.formwork.generation.speculation;

import java.util.BitSet;

import dev.formwork.support.Internal;

/**
 * One step of a draft: a token that the model may sample, and those that the grammar
 * would then force. Each guess that holds saves a forward pass.
 *
 * @param tokens the guessed one first
 * @param needLogits the indexes of the tokens whose logits will be read: the last one's,
 * and those that judge a forced token
 * @param probability that this guess holds, and all before it in the draft
 */
@Internal
@SuppressWarnings("ArrayRecordComponent")
public record Guess(int[] tokens, BitSet needLogits, double probability) {
}

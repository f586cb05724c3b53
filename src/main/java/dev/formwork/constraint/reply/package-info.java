/**
 * Follows one reply token by token: its phases (reasoning, text, an answer, tool calls),
 * the notations in which models spell JSON, jump-forward decoding, and winding down
 * within the token budget. Start reading at
 * {@link dev.formwork.constraint.reply.ReplyDecoder}.
 */
@NullMarked
package dev.formwork.constraint.reply;

import org.jspecify.annotations.NullMarked;

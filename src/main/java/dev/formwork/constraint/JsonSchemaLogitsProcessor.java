package dev.formwork.constraint;

import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.reply.ReplyDecoder;
import dev.formwork.support.Internal;

/**
 * Constrains one sequence. For one thread at a time. At each step the scheduler:
 * <ol>
 * <li>lets it {@link #writeUnasked write} the tokens that need no model;
 * <li>asks which tokens it {@link #allow allows};
 * <li>runs the model, and lets it {@link #adjust} the logits and the mask;
 * <li>samples a token, and {@link #offer offers} it.
 * </ol>
 * A {@link DecodingListener} hears what is written. {@link ReplyDecoder} does the work.
 */
public final class JsonSchemaLogitsProcessor {

	private final ReplyDecoder decoder;

	JsonSchemaLogitsProcessor(ReplyDecoder decoder) {
		this.decoder = decoder;
	}

	/**
	 * A processor that lets the model finish, with no mask, the value that it wanted at a
	 * conflict. Its sequence starts after the conflict's token.
	 */
	@Internal
	public static JsonSchemaLogitsProcessor lookingAhead(OutputPlan plan, Conflict conflict, int maxTokens,
			DecodingListener listener) {
		return new JsonSchemaLogitsProcessor(ReplyDecoder.forLookahead(plan, conflict, maxTokens, listener));
	}

	public boolean isFinished() {
		return this.decoder.isFinished();
	}

	/**
	 * Writes the tokens that need no logits: the end of reasoning that has used up its
	 * budget and, if {@code forcing}, those for which the grammar leaves no choice.
	 */
	public void writeUnasked(boolean forcing) {
		this.decoder.writeUnasked(forcing);
	}

	/**
	 * As {@link #writeUnasked(boolean)}, for a caller that will {@link #judgeForced
	 * judge} the forced tokens in values. The last token of a reply is then left to be
	 * sampled if any are unjudged, since only another pass gives their logits.
	 * @param logitRows for how many of a sequence's last tokens one pass can give logits
	 */
	@Internal
	public void writeUnasked(boolean forcing, int logitRows) {
		this.decoder.writeUnasked(forcing, logitRows);
	}

	/**
	 * The places in the reply of the forced tokens that await their logits, ascending.
	 */
	@Internal
	public int[] unjudgedPositions() {
		return this.decoder.unjudgedPositions();
	}

	/** The first of the {@link #unjudgedPositions()}, or -1. */
	@Internal
	public int firstUnjudgedPosition() {
		return this.decoder.firstUnjudgedPosition();
	}

	/**
	 * Sets the first of the {@link #unjudgedPositions()} against what the model wanted.
	 * @param logits the whole row that the model would have chosen that token from
	 */
	@Internal
	public void judgeForced(float[] logits) {
		this.decoder.judgeForced(logits);
	}

	/** Sets {@code allowed} to the tokens that may be sampled next. */
	public void allow(AllowedTokens allowed) {
		this.decoder.allow(allowed);
	}

	/** Whether {@link #adjust} reads the logits of forbidden tokens at this step. */
	@Internal
	public boolean needsAllLogits() {
		return this.decoder.needsAllLogits();
	}

	/**
	 * Corrects the logits and the mask for what masking alone would distort, and tells
	 * the listener where the schema may be overruling the model.
	 * @param logits a whole row if {@link #needsAllLogits()}, and else at least the
	 * allowed tokens'
	 */
	public void adjust(float[] logits, AllowedTokens allowed) {
		this.decoder.adjust(logits, allowed);
	}

	/**
	 * Takes a sampled token, or writes another in its place.
	 * @return false if nothing was written, and another token must be sampled
	 */
	public boolean offer(int token) {
		return this.decoder.offer(token);
	}

	/** Ends the sequence as soon as {@code on_budget} allows, the model still writing. */
	public void hurry(String reason) {
		this.decoder.hurry(reason);
	}

	/** Ends a sequence that the model will not be asked about again. */
	public void abandon(String reason) {
		this.decoder.abandon(reason);
	}

	/**
	 * Ends the sequence at once, filling in what a valid answer needs. A tool's arguments
	 * are never made up, so the model is only hurried through those.
	 */
	public void finish(String reason) {
		this.decoder.finish(reason);
	}

	/** Ends the sequence after a fault: with a valid document, if one can be reached. */
	public void recover(Throwable fault) {
		this.decoder.recover(fault);
	}

	public Place place() {
		return new Place(this.decoder.snapshot());
	}

}

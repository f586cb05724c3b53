package dev.formwork.generation;

import dev.formwork.generation.scheduler.CancellationToken;
import dev.formwork.generation.scheduler.SequenceEvent;

/**
 * Counts the heap that one request's choices take, as the model writes them. A reply that
 * is expected to be large books its memory before it starts, when it can still be
 * refused. One that outgrows the memory later is wound down.
 * <p>
 * The count is that of a client which reads nothing until the end, so that a slow reader
 * holds no more than was counted. It is made on the request's thread, and then used on
 * the model's.
 */
final class ReplyMemory {

	/** A token's event in the mailbox, its text, and its place in the trace. */
	private static final int BYTES_PER_TOKEN = 256;

	private static final int BYTES_PER_LOGPROB = 40;

	/** The likeliest tokens at each step, from which a confidence is worked out. */
	private static final int BYTES_PER_CANDIDATE_LIST = 320;

	/** Clients often allow far more tokens than a model will write. */
	private static final int MOST_EXPECTED_TOKENS = 4096;

	/** Memory is booked in steps of this size, and the first step is free. */
	private static final int STEP = 256 << 10;

	private final MemoryLedger.Reservation reservation;

	private final CancellationToken cancellation;

	private final int bytesPerToken;

	private long booked = STEP;

	private long used;

	/**
	 * @param maxTokens of each choice
	 * @param wantsFields whether the dashboard has confidences worked out, which are
	 * counted but not booked ahead
	 * @throws GenerationException if other large replies leave no room for this one
	 */
	ReplyMemory(GenerationRequest request, int maxTokens, boolean wantsFields, MemoryLedger.Reservation reservation,
			CancellationToken cancellation) {
		this.reservation = reservation;
		this.cancellation = cancellation;
		int alternatives = request.sampling().topLogprobs();
		boolean asked = request.output().constraints().needsConfidence();
		int expectedPerToken = BYTES_PER_TOKEN
				+ ((alternatives == Sampling.NO_LOGPROBS) ? 0 : BYTES_PER_LOGPROB * (2 + alternatives))
				+ (asked ? BYTES_PER_CANDIDATE_LIST : 0);
		this.bytesPerToken = expectedPerToken
				+ ((!asked && wantsFields && request.output().isConstrained()) ? BYTES_PER_CANDIDATE_LIST : 0);
		long expectedTokens = (long) request.promptCount() * request.choices()
				* Math.min(maxTokens, MOST_EXPECTED_TOKENS);
		this.booked += reservation.expectReply(expectedTokens * expectedPerToken);
	}

	/**
	 * Counts a token, or another event of a sequence, which takes no more. A draft's
	 * event fits in the count for the token that follows it.
	 */
	void count(SequenceEvent event) {
		if (event instanceof SequenceEvent.Drafted) {
			return;
		}
		this.used += this.bytesPerToken;
		if (this.used > this.booked) {
			this.booked += STEP;
			if (!this.reservation.tryGrowReply(STEP)) {
				this.cancellation.expireNow("the server has no more memory for replies (-Xmx)");
			}
		}
	}

}

package dev.formwork.generation.scheduler;

import java.util.List;

import dev.formwork.generation.memory.Allowance;
import dev.formwork.generation.memory.Demand;
import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;

import org.springframework.util.unit.DataSize;

/**
 * The memory that one model's KV caches may take, and what sequences need of it. It is a
 * share of the {@link MemoryBudget}, within the model's own cap if it has one.
 */
final class KvBudget {

	/** Most replies use a small part of their {@code max_tokens}. */
	private static final int EXPECTED_REPLY_TOKENS = 256;

	private final LanguageModel model;

	private final MemoryBudget.Account account;

	private final long mostBytes;

	private final int contextLength;

	KvBudget(LanguageModel model, @Nullable DataSize cap, MemoryBudget.Account account) {
		this.model = model;
		this.account = account;
		this.mostBytes = Math.min((cap != null) ? cap.toBytes() : Long.MAX_VALUE, account.roomAlone());
		this.contextLength = longestSequence(model, this.mostBytes);
	}

	private static int longestSequence(LanguageModel model, long bytes) {
		int fits = 0;
		for (int most = model.contextLength(); fits < most;) {
			int middle = most - (most - fits) / 2;
			if (model.cacheBytes(middle) <= bytes) {
				fits = middle;
			}
			else {
				most = middle - 1;
			}
		}
		return fits;
	}

	/** What the caches may take beside the weights that are loaded now. */
	long bytes() {
		return Math.min(this.mostBytes, this.account.room());
	}

	String limitingSetting() {
		return (this.mostBytes < this.account.roomAlone()) ? "formwork.scheduler.kv-budget" : "formwork.memory.budget";
	}

	/**
	 * Asks for the memory of a step.
	 * @param sequences those that would run if memory allowed, the oldest first
	 */
	Allowance plan(List<ScheduledSequence> sequences, long reusableBytes) {
		long wanted = Math.min(this.mostBytes,
				sequences.stream().mapToLong((scheduled) -> expectedFor(scheduled.sequence)).sum());
		Sequence oldest = sequences.isEmpty() ? null : sequences.getFirst().sequence;
		return this.account
			.plan(new Demand((oldest != null) ? neededBy(oldest) : 0, (oldest != null) ? oldest.owner().arrival() : 0,
					wanted, Math.min(reusableBytes, this.mostBytes - wanted)));
	}

	/** The longest sequence that both the model and the budget hold. */
	int contextLength() {
		return this.contextLength;
	}

	/** What a sequence needs for the tokens that it has. */
	long neededBy(Sequence sequence) {
		return Math.min(this.mostBytes,
				this.model.cacheBytes(sequence.length()) + ((sequence.scoring() != null) ? forBaseline(sequence) : 0));
	}

	/** What admission counts for a sequence: its tokens and a short reply. */
	long expectedFor(Sequence sequence) {
		return this.model.cacheBytes(Math.min(sequence.maxLength(), sequence.length() + EXPECTED_REPLY_TOKENS))
				+ forBaseline(sequence);
	}

	private long forBaseline(Sequence sequence) {
		return (sequence.baselineLength() > 0) ? this.model.cacheBytes(sequence.baselineLength()) : 0;
	}

}

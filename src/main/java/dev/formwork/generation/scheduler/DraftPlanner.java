package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.generation.speculation.DraftDepths;
import dev.formwork.generation.speculation.DraftDepths.Offer;
import dev.formwork.generation.speculation.Experience;
import dev.formwork.generation.speculation.Guess;
import dev.formwork.generation.speculation.PassCosts;
import dev.formwork.model.LanguageModel;

/**
 * Adds drafts to a planned step, as far as they are expected to save time. For the
 * model's thread only.
 */
final class DraftPlanner {

	/** Each may take a row of logits, which is as large as the vocabulary. */
	private static final int MOST_TOKENS = 48;

	private static final int LONGEST_DRAFT = 32;

	private final LanguageModel model;

	private final DecodeStep batch;

	private final boolean forcing;

	private final Experience experience = new Experience();

	private final PassCosts costs = new PassCosts();

	DraftPlanner(LanguageModel model, DecodeStep batch, boolean forcing) {
		this.model = model;
		this.batch = batch;
		this.forcing = forcing;
	}

	void addDrafts() {
		List<ScheduledSequence> drafting = new ArrayList<>();
		List<Offer> offers = new ArrayList<>();
		for (ScheduledSequence member : this.batch.sampling()) {
			member.charge(() -> {
				List<Guess> guesses = member.sequence.guess(this.experience, roomIn(member), this.forcing);
				if (!guesses.isEmpty()) {
					drafting.add(member);
					offers.add(new Offer(member.unread(), guesses, this.model.isRecurrent()));
				}
			});
		}
		int[] depths = DraftDepths.choose(offers, this.batch.tokens(), this.batch.members().size(), MOST_TOKENS,
				this.costs);
		for (int i = 0; i < depths.length; i++) {
			if (depths[i] > 0) {
				ScheduledSequence member = drafting.get(i);
				this.batch.addDraft(member,
						Draft.of(member.sequence.length(), offers.get(i).guesses().subList(0, depths[i])));
			}
		}
	}

	/** A draft stays within the memory that the sequence's own tokens have been given. */
	private int roomIn(ScheduledSequence member) {
		Sequence sequence = member.sequence;
		// A miss takes a recurrent model back to the start of the pass. It must not lose
		// a prompt that way, nor the same tokens twice.
		if (this.model.isRecurrent() && (member.read() < sequence.promptLength() || member.rolledBack)) {
			return 0;
		}
		int room = Math.min(LONGEST_DRAFT, sequence.maxLength() - sequence.length() - 1);
		long bytes = this.model.cacheBytes(sequence.length());
		while (room > 0 && this.model.cacheBytes(sequence.length() + room) != bytes) {
			room--;
		}
		return room;
	}

	void recordPass(int tokens, long nanos) {
		this.costs.record(tokens, nanos);
	}

}

package dev.formwork.generation.speculation;

import dev.formwork.support.Internal;

/** What one model's replies have taught its drafters. */
@Internal
public final class Experience {

	final ReplyHistory history = new ReplyHistory();

	private final HitRates whenGreedy = new HitRates();

	private final HitRates whenSampled = new HitRates();

	HitRates rates(boolean greedy) {
		return greedy ? this.whenGreedy : this.whenSampled;
	}

}

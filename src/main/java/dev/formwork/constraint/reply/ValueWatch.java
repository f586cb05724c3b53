package dev.formwork.constraint.reply;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.conflict.TokenOdds;

/**
 * Sets the model's full logits against the mask, at each step of one sequence that may
 * decide or end a value. It lets through a slip whose meaning is plain, has
 * {@link ValueSteering} narrow the mask, and reports what {@link ConflictFinder} finds.
 * <p>
 * A forced token is written before the model has seen the tokens that lead to it, so it
 * is judged afterwards. Say that the model writes {@code neg} and the grammar forces
 * {@code ative}. The next pass reads both, and gives logits after each. Those after
 * {@code neg} show whether the model wanted {@code ligible}.
 */
final class ValueWatch {

	/** Each takes a row of logits. */
	private static final int MOST_UNJUDGED_TOKENS = 8;

	private final ValueSteering steering = new ValueSteering();

	private final ConflictFinder finder = new ConflictFinder();

	/** The oldest comes first. */
	private final Deque<ForcedStep> unjudged = new ArrayDeque<>();

	private final Consumer<Conflict> conflicts;

	ValueWatch(Consumer<Conflict> conflicts) {
		this.conflicts = conflicts;
	}

	/**
	 * Judges a step whose token is about to be sampled, and corrects its mask.
	 * @param steers false where the ending is too long to be worth building
	 * @return the document that is to read the token
	 */
	Document judge(Step step, float[] logits, AllowedTokens allowed, boolean steers) {
		Document document = step.document();
		TokenOdds odds = new TokenOdds(logits, document.lexicon().size());
		if (!allowed.contains(odds.likeliest()) && document.readsOnlyAsMeant(odds.likeliest())) {
			allowed.add(odds.likeliest());
		}
		if (steers) {
			this.steering.narrow(document, odds, allowed);
		}
		find(step, odds, allowed);
		return (steers && this.steering.isFinishingNumber()) ? document.withPlainNumber() : document;
	}

	/** Whether a forced token has to be judged. */
	static boolean judgesForced(Document document, int token) {
		return ConflictFinder.judgesForced(document) || ConflictFinder.opensStringFromKey(document, token);
	}

	boolean hasUnjudged() {
		return !this.unjudged.isEmpty();
	}

	/**
	 * Whether one pass can still judge all the forced tokens if one more is written.
	 * @param position how many tokens the reply has
	 * @param logitRows for how many of a sequence's last tokens a pass can give logits
	 */
	boolean hasRoomAt(int position, int logitRows) {
		int first = hasUnjudged() ? firstUnjudgedPosition() : position;
		return position + 2 - first <= logitRows && this.unjudged.size() < MOST_UNJUDGED_TOKENS;
	}

	void awaitLogits(Step step, int forcedToken) {
		this.unjudged.add(new ForcedStep(step, forcedToken));
	}

	int firstUnjudgedPosition() {
		return hasUnjudged() ? this.unjudged.getFirst().step().position() : -1;
	}

	int[] unjudgedPositions() {
		return this.unjudged.stream().mapToInt((forced) -> forced.step().position()).toArray();
	}

	/**
	 * Judges the oldest forced token, by the row that it would have been sampled from.
	 */
	void judgeForced(float[] logits) {
		ForcedStep forced = this.unjudged.removeFirst();
		Document document = forced.step().document();
		TokenOdds odds = new TokenOdds(logits, document.lexicon().size());
		if (odds.likeliest() != forced.token()) {
			AllowedTokens allowed = new AllowedTokens(document.lexicon().size());
			document.allow(allowed);
			document.lexicon().removeShorter(forced.token(), allowed);
			find(forced.step(), odds, allowed);
		}
	}

	private void find(Step step, TokenOdds odds, AllowedTokens allowed) {
		Conflict conflict = this.finder.find(step.document(), odds, allowed, step.position(), step.call());
		if (conflict != null) {
			this.conflicts.accept(conflict);
		}
	}

	/**
	 * @param document as it stands before the step's token
	 * @param position how many tokens the reply has then
	 * @param call the index of the call that the document belongs to, or -1
	 */
	record Step(Document document, int position, int call) {
	}

	private record ForcedStep(Step step, int token) {
	}

}

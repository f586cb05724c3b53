package dev.formwork.constraint.labels;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.Place;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.reply.OpenLabel;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Chooses one sequence's labels. For the model's thread.
 * <p>
 * Token by token, {@code card_lost} and {@code card_found} pool their probability at
 * {@code card}, and beat a likelier {@code refund}. So at the first step inside a listed
 * string the sequence pauses, while a {@link LabelContest} scores each label as a whole.
 * The winner's tokens then take the place of sampled ones, and pass through the logits
 * processor as any others do.
 * <p>
 * Whether the value is a string at all, or {@code null} or absent, is decided before
 * that, by sampling. With no text to go by, declining is right, and no bias to correct.
 */
@Internal
public final class LabelChooser {

	/** A value from a longer list is sampled. */
	public static final int LONGEST_LIST = 256;

	private final Lexicon lexicon;

	private final int contextLength;

	private final @Nullable Baseline baseline;

	/** That of the latest call. */
	private @Nullable String tool;

	/** The pointer of the open string, once it is known whether that is to be scored. */
	private @Nullable String considered;

	private @Nullable LabelContest contest;

	/** The label that is being written, as JSON. */
	private @Nullable String winner;

	private boolean modelLeavesList;

	private volatile Map<String, Double> latestProbabilities = Map.of();

	/** The latest label that sampling would not have led to. */
	private @Nullable Detour detour;

	/**
	 * @param baseline null to correct for no bias
	 */
	public LabelChooser(Lexicon lexicon, int contextLength, @Nullable Baseline baseline) {
		this.lexicon = lexicon;
		this.contextLength = contextLength;
		this.baseline = baseline;
	}

	/**
	 * Starts a contest, if the next token would choose between labels.
	 * @param tokens the sequence, in its first {@code length} places
	 * @param logits the whole row after it
	 * @return a copy of the logits if a contest has started, or else null
	 */
	public float @Nullable [] startAt(Place place, int[] tokens, int length, float[] logits) {
		OpenLabel open = (this.considered == null) ? OpenLabel.at(place) : null;
		if (open == null) {
			return null;
		}
		this.considered = open.pointer();
		List<String> listed = open.listed(LONGEST_LIST);
		if (listed.isEmpty()) {
			return null;
		}
		float[] kept = logits.clone();
		this.contest = LabelContest.at(open, listed, tokens[length - 1],
				Math.min(Scoring.LONGEST_LABEL, this.contextLength - length), kept, this.lexicon);
		if (this.contest != null && this.baseline != null) {
			this.contest.correctFor(this.baseline.of(open.isArgument() ? this.tool : null, open.pointer(), listed));
		}
		return (this.contest != null) ? kept : null;
	}

	/** What the model has to score next, or null if it is time to {@link #decide}. */
	public @Nullable Scoring scoring() {
		return Objects.requireNonNull(this.contest).next();
	}

	/**
	 * Ends the contest.
	 * @param draw picks a label, given the probability of each by its JSON
	 * @return those probabilities
	 */
	public Map<String, Double> decide(Function<Map<String, Double>, String> draw) {
		LabelContest ended = Objects.requireNonNull(this.contest);
		Map<String, Double> probabilities = ended.probabilities();
		this.winner = draw.apply(probabilities);
		this.modelLeavesList = ended.modelLeavesList();
		this.latestProbabilities = probabilities;
		this.contest = null;
		return probabilities;
	}

	/**
	 * The result of the latest contest, by each label's JSON; empty if none has ended.
	 * Any thread may call this.
	 */
	public Map<String, Double> latestProbabilities() {
		return this.latestProbabilities;
	}

	/** Forgets a contest that is under way, so that the same step starts another. */
	public void abandon() {
		this.contest = null;
		this.considered = null;
	}

	/**
	 * The allowed tokens that lead to the winner: the tokenizer's own choice if it may
	 * come and does not end the label, or else all that fit.
	 * @return null if no label is being written, or it cannot be reached
	 */
	public @Nullable AllowedTokens towardsWinner(Place place, int previous, AllowedTokens allowed) {
		OpenLabel open = OpenLabel.at(place);
		byte[] rest = (open != null && this.winner != null) ? open.rest(this.winner) : null;
		if (open == null || rest == null) {
			return null;
		}
		AllowedTokens towards = new AllowedTokens(this.lexicon.size());
		int[] tokens = open.encode(rest, previous);
		if (tokens.length > 1 && allowed.contains(tokens[0]) && fits(tokens[0], rest)) {
			towards.add(tokens[0]);
			return towards;
		}
		int[] candidates = new int[allowed.count()];
		allowed.copyTo(candidates);
		for (int token : candidates) {
			if (fits(token, rest)) {
				towards.add(token);
			}
		}
		return (towards.count() > 0) ? towards : null;
	}

	private boolean fits(int token, byte[] rest) {
		byte[] symbols = this.lexicon.symbols(token);
		return symbols.length > 0 && (Bytes.startsWith(rest, symbols) || Bytes.startsWith(symbols, rest));
	}

	/**
	 * Whether the model wanted a value that is not listed, such as {@code card_stolen}.
	 * The reply may turn off towards the winner before that value meets the mask, so the
	 * turn itself has to count as the conflict.
	 */
	public boolean modelLeavesList() {
		return this.modelLeavesList;
	}

	/** Notes that the token at this place in the reply is not the likeliest allowed. */
	public void onDetour(int position) {
		if (this.detour == null || this.detour.end() < position) {
			this.detour = new Detour(position, Integer.MAX_VALUE);
		}
	}

	/**
	 * Whether a conflict is about the rest of a label that the model was led into. What
	 * it would have made of that label is not what it wanted.
	 */
	public boolean isOnDetour(Conflict conflict) {
		return this.detour != null && conflict.position() > this.detour.start()
				&& conflict.position() <= this.detour.end();
	}

	/** Takes the token at a place in the reply, and where the reply stands after it. */
	public void onToken(int position, List<Piece> pieces, Place place) {
		for (Piece piece : pieces) {
			this.tool = (piece.channel() == Channel.CALL) ? new String(piece.bytes(), StandardCharsets.UTF_8)
					: this.tool;
		}
		OpenLabel open = (this.considered != null) ? OpenLabel.at(place) : null;
		if (open == null || !open.pointer().equals(this.considered)) {
			this.considered = null;
			this.winner = null;
			if (this.detour != null && this.detour.end() > position) {
				this.detour = new Detour(this.detour.start(), position);
			}
		}
	}

	/** The places in the reply of a label's first unlikely token, and of its last. */
	private record Detour(int start, int end) {
	}

}

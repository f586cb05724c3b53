package dev.formwork.constraint.labels;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.constraint.conflict.TokenOdds;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Finds the log probability of each of some labels after one context. The scheduler runs
 * the model for it, over as many steps as it likes. For the model's thread.
 * <p>
 * The logits after the context score every label's first token. The rest of a label is a
 * {@link Branch}, which the model reads on a copy of the context's cache. A cache is only
 * ever copied whole, so this works on a recurrent model too.
 * <p>
 * A label's tokens include the string's end, which is what tells {@code card} from
 * {@code card_lost}. A model may write that quote as <code>",</code> or <code>"}</code>,
 * so the last token is credited with every token that begins as it does.
 */
@Internal
public final class Scoring {

	/** The most tokens that a label may have, and so the most rows of one branch. */
	public static final int LONGEST_LABEL = 48;

	/** A label that cannot come within this many nats of the best is not read further. */
	private static final double HOPELESS_GAP = 9;

	private final int @Nullable [] context;

	private final List<int[]> labels;

	private final Lexicon lexicon;

	private final double[] scores;

	/** For each label, how many of its first tokens were the model's likeliest. */
	private final int[] followed;

	/** The most promising comes first. */
	private final Deque<Integer> unread = new ArrayDeque<>();

	private boolean begun;

	private double best = Double.NEGATIVE_INFINITY;

	/** The highest score after the labels' first tokens. */
	private double bestBeginning;

	/** The model's own way, taking its likeliest token, for as long as a label has it. */
	private byte[] greedy = Bytes.NONE;

	private int greedyTokens;

	private Scoring(int @Nullable [] context, List<int[]> labels, double[] offsets, Lexicon lexicon) {
		this.context = context;
		this.labels = labels;
		this.lexicon = lexicon;
		this.scores = offsets.clone();
		this.followed = new int[labels.size()];
	}

	/**
	 * Scores labels as the next tokens of the reply, and gives up on hopeless ones.
	 * @param offsets is added to each label's score
	 * @param logits those after the reply so far
	 */
	static Scoring ofReply(List<int[]> labels, double[] offsets, float[] logits, Lexicon lexicon) {
		Scoring scoring = new Scoring(null, labels, offsets, lexicon);
		scoring.begin(logits);
		return scoring;
	}

	/** Scores every label after a context that the model has yet to read. */
	static Scoring after(int[] context, List<int[]> labels, Lexicon lexicon) {
		return new Scoring(context, labels, new double[labels.size()], lexicon);
	}

	/** Null if the context is the sequence itself. Shared, and not to be changed. */
	public int @Nullable [] context() {
		return this.context;
	}

	/** Whether it has had the logits after the context. */
	public boolean hasBegun() {
		return this.begun;
	}

	/** Takes the whole row of logits after the context. */
	public void begin(float[] logits) {
		this.begun = true;
		TokenOdds odds = new TokenOdds(logits, this.lexicon.size());
		IntStream.range(0, this.scores.length).forEach((label) -> score(label, 0, odds));
		this.bestBeginning = Arrays.stream(this.scores).max().orElseThrow();
		IntStream.range(0, this.scores.length)
			.filter((label) -> this.labels.get(label).length > 1)
			.boxed()
			.sorted(Comparator.comparingDouble((label) -> -this.scores[label]))
			.forEach(this.unread::add);
	}

	/**
	 * Takes the next branch, all of whose rows the caller has to deliver in this step.
	 * @return null if none is left, or the next has to wait or has more tokens than this
	 */
	public @Nullable Branch nextBranch(int mostTokens) {
		boolean fits = hasBranches() && this.labels.get(this.unread.getFirst()).length - 1 <= mostTokens;
		return (fits && !mayProveHopeless(this.unread.getFirst())) ? new Branch(this.unread.removeFirst()) : null;
	}

	/** An outsider waits for the favourites' scores, which usually rule it out. */
	private boolean mayProveHopeless(int label) {
		return this.context == null && this.best == Double.NEGATIVE_INFINITY
				&& this.scores[label] < this.bestBeginning - HOPELESS_GAP;
	}

	private boolean hasBranches() {
		// A score only falls as more tokens are read.
		while (this.context == null && !this.unread.isEmpty()
				&& this.scores[this.unread.getLast()] < this.best - HOPELESS_GAP) {
			this.scores[this.unread.removeLast()] = Double.NEGATIVE_INFINITY;
		}
		return !this.unread.isEmpty();
	}

	boolean isDone() {
		return this.begun && !hasBranches();
	}

	/**
	 * Each label's log probability plus its offset, once it {@link #isDone}. Whether a
	 * hopeless label was read depends on what else was in the batch, so its score must
	 * not.
	 */
	double[] scores() {
		double least = (this.context == null) ? this.best - HOPELESS_GAP : Double.NEGATIVE_INFINITY;
		return Arrays.stream(this.scores).map((score) -> (score < least) ? Double.NEGATIVE_INFINITY : score).toArray();
	}

	/** Whether the model, taking its likeliest token each time, would write no label. */
	boolean leavesList() {
		return this.labels.stream()
			.map((tokens) -> spell(tokens, tokens.length))
			.noneMatch((label) -> Bytes.startsWith(label, this.greedy) || Bytes.startsWith(this.greedy, label));
	}

	private void score(int label, int depth, TokenOdds odds) {
		int[] tokens = this.labels.get(label);
		if (depth < tokens.length - 1) {
			this.scores[label] += odds.logOf(tokens[depth]);
		}
		else {
			this.scores[label] += odds.logOf(beginningAs(tokens[depth]));
			this.best = Math.max(this.best, this.scores[label]);
		}
		if (this.followed[label] == depth) {
			this.followed[label] += (odds.likeliest() == tokens[depth]) ? 1 : 0;
			if (depth == this.greedyTokens) {
				this.greedy = Bytes.concat(spell(tokens, depth), this.lexicon.symbols(odds.likeliest()));
				this.greedyTokens++;
			}
		}
	}

	/** The token, and the others that begin with its symbols. */
	private int[] beginningAs(int token) {
		byte[] symbols = this.lexicon.symbols(token);
		IntStream.Builder tokens = IntStream.builder().add(token);
		TokenNode node = this.lexicon.nodeAt(symbols);
		if (node != null) {
			node.forEachToken(tokens);
		}
		if (this.lexicon.startsWith(token, Lexicon.END)) {
			Arrays.stream(this.lexicon.endTokens()).forEach(tokens);
		}
		return tokens.build().distinct().toArray();
	}

	private byte[] spell(int[] tokens, int count) {
		return Bytes.concat(Arrays.stream(tokens, 0, count).mapToObj(this.lexicon::symbols).toArray(byte[][]::new));
	}

	/** One label, for the model to read after the context. */
	public final class Branch {

		private final int label;

		private int rows;

		private Branch(int label) {
			this.label = label;
		}

		/** All but the label's last token. Each needs a row of logits. */
		public int[] tokens() {
			int[] tokens = Scoring.this.labels.get(this.label);
			return Arrays.copyOf(tokens, tokens.length - 1);
		}

		/** Takes the whole row of logits after the next of the {@link #tokens()}. */
		public void read(float[] logits) {
			score(this.label, ++this.rows, new TokenOdds(logits, Scoring.this.lexicon.size()));
		}

	}

}

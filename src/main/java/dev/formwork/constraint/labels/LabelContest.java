package dev.formwork.constraint.labels;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import dev.formwork.constraint.reply.OpenLabel;
import dev.formwork.constraint.symbols.Lexicon;
import org.jspecify.annotations.Nullable;

/**
 * Works out the probability of each label that may stand at one place. It scores the
 * labels on the {@link Baseline}, unless that is cached, and then on the reply.
 */
final class LabelContest {

	/**
	 * A label counts as at least this likely on the baseline, beside the favourite. That
	 * bounds the correction, so that it cannot outweigh plain evidence.
	 */
	private static final double LEAST_PRIOR = 0.001;

	/**
	 * The JSON of a label that says that nothing applies. About no text that is the right
	 * answer, so the model's liking for it there is no bias.
	 */
	private static final Pattern DENIAL = Pattern.compile(
			"\"(false|n/?a|neither|neutral|nothing|others?|unclear|unknown|unspecified|(no|none|not)([ _-].*)?)\"",
			Pattern.CASE_INSENSITIVE);

	private final List<String> listed;

	/** The listed labels that the value can still become, as JSON. */
	private final List<String> labels = new ArrayList<>();

	private final List<int[]> spellings = new ArrayList<>();

	private final float[] logits;

	private final Lexicon lexicon;

	private Baseline.@Nullable Bias bias;

	private @Nullable Scoring ofReply;

	private LabelContest(List<String> listed, float[] logits, Lexicon lexicon) {
		this.listed = listed;
		this.logits = logits;
		this.lexicon = lexicon;
	}

	/**
	 * Spells the labels that an open value can become.
	 * @param previous the sequence's last token
	 * @param room the most tokens that a label may have
	 * @param logits those after the sequence. They must not change until the end.
	 * @return null if there is nothing to choose, or a label is too long
	 */
	static @Nullable LabelContest at(OpenLabel open, List<String> listed, int previous, int room, float[] logits,
			Lexicon lexicon) {
		LabelContest contest = new LabelContest(listed, logits, lexicon);
		for (String label : listed) {
			byte[] rest = open.rest(label);
			if (rest != null) {
				int[] tokens = open.encode(rest, previous);
				if (tokens.length == 0 || tokens.length > room) {
					return null;
				}
				contest.labels.add(label);
				contest.spellings.add(tokens);
			}
		}
		return (contest.labels.size() > 1) ? contest : null;
	}

	void correctFor(Baseline.@Nullable Bias bias) {
		this.bias = bias;
	}

	/** What the model has to score next, or null once the result is there. */
	@Nullable Scoring next() {
		if (this.ofReply == null) {
			double[] biases = (this.bias != null) ? this.bias.scores() : new double[this.listed.size()];
			if (biases == null) {
				return Objects.requireNonNull(this.bias).scoring();
			}
			this.ofReply = Scoring.ofReply(this.spellings, corrections(biases), this.logits, this.lexicon);
		}
		return this.ofReply.isDone() ? null : this.ofReply;
	}

	/** A denial is corrected no more than the favourite among the other labels. */
	private double[] corrections(double[] biases) {
		double favourite = IntStream.range(0, biases.length)
			.filter((i) -> !DENIAL.matcher(this.listed.get(i)).matches())
			.mapToDouble((i) -> biases[i])
			.max()
			.orElse(Double.NEGATIVE_INFINITY);
		return this.labels.stream()
			.mapToDouble((label) -> biases[this.listed.indexOf(label)])
			.map((bias) -> (bias >= favourite) ? 0 : bias - favourite)
			.map((bias) -> -Math.log(Math.exp(bias) + LEAST_PRIOR))
			.toArray();
	}

	/** By each label's JSON, in the schema's order. They add up to 1. */
	Map<String, Double> probabilities() {
		double[] scores = Objects.requireNonNull(this.ofReply).scores();
		double best = Arrays.stream(scores).max().orElseThrow();
		double total = Arrays.stream(scores).map((score) -> Math.exp(score - best)).sum();
		Map<String, Double> probabilities = new LinkedHashMap<>();
		for (int i = 0; i < scores.length; i++) {
			probabilities.put(this.labels.get(i), Math.exp(scores[i] - best) / total);
		}
		return probabilities;
	}

	/** Whether the model, left to itself, would write none of the labels. */
	boolean modelLeavesList() {
		return Objects.requireNonNull(this.ofReply).leavesList();
	}

}

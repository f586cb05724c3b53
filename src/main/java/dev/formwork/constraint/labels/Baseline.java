package dev.formwork.constraint.labels;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.node.StringNode;

/**
 * A request with its content taken out, on which a model's liking for a label is mere
 * bias: for the first in the list, for a short one, or for a common word. This is the
 * contextual calibration of Zhao et al., "Calibrate Before Use" (2021).
 * <p>
 * The reply that leads up to the label has no content either. For {@code /review/mood} it
 * is <code>{"review": {"mood": "</code>, whatever the real reply has said by then, since
 * reasons that were given for a label must not count as bias towards it.
 */
@Internal
public final class Baseline {

	private final int[] prompt;

	private final boolean plainText;

	private final int contextLength;

	private final Lexicon lexicon;

	private final LabelBiases biases;

	private final String partition;

	/**
	 * @param prompt shows the labels, and nothing to choose between them by
	 * @param plainText whether the answer is a string without quotes
	 * @param partition as in {@link LabelBiases.Key}
	 */
	public Baseline(int[] prompt, boolean plainText, int contextLength, Lexicon lexicon, LabelBiases biases,
			String partition) {
		this.prompt = prompt;
		this.plainText = plainText;
		this.contextLength = contextLength;
		this.lexicon = lexicon;
		this.biases = biases;
		this.partition = partition;
	}

	/**
	 * Spells a list of labels for the baseline.
	 * @param tool the one whose argument this is, or null in an answer
	 * @param labels each as JSON
	 * @return null if the labels do not fit the context
	 */
	@Nullable Bias of(@Nullable String tool, String pointer, List<String> labels) {
		boolean bare = this.plainText && tool == null;
		int[] leadIn = bare ? new int[0] : this.lexicon.encode(Bytes.utf8(leadIn(tool, pointer)));
		int[] context = IntStream.concat(Arrays.stream(this.prompt), Arrays.stream(leadIn)).toArray();
		List<int[]> spelled = labels.stream().map((json) -> {
			byte[] text = Bytes.utf8(json.substring(1, json.length() - 1));
			return this.lexicon.encode(Bytes.concat(text, Bytes.of(bare ? Lexicon.END : '"')));
		}).toList();
		int room = Math.min(Scoring.LONGEST_LABEL, this.contextLength - context.length);
		return spelled.stream().allMatch((tokens) -> tokens.length <= room) ? new Bias(context, spelled) : null;
	}

	private static String leadIn(@Nullable String tool, String pointer) {
		StringBuilder json = new StringBuilder();
		if (tool != null) {
			json.append("{\"name\": ").append(StringNode.valueOf(tool)).append(", \"arguments\": ");
		}
		for (JsonPointer step = JsonPointer.compile(pointer); !step.matches(); step = step.tail()) {
			json.append(step.mayMatchElement() ? "[" : "{" + StringNode.valueOf(step.getMatchingProperty()) + ": ");
		}
		return json.append('"').toString();
	}

	/** The scores of one list on the baseline, from the cache or from the model. */
	final class Bias {

		private final LabelBiases.Key key;

		private final Scoring scoring;

		private Bias(int[] context, List<int[]> labels) {
			this.key = LabelBiases.Key.of(Baseline.this.partition, context, labels);
			this.scoring = Scoring.after(context, labels, Baseline.this.lexicon);
		}

		Scoring scoring() {
			return this.scoring;
		}

		/** Null until this sequence or another has finished the {@link #scoring()}. */
		double @Nullable [] scores() {
			if (!this.scoring.isDone()) {
				return Baseline.this.biases.get(this.key);
			}
			Baseline.this.biases.put(this.key, this.scoring.scores());
			return this.scoring.scores();
		}

	}

}

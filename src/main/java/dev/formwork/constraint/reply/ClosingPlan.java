package dev.formwork.constraint.reply;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.grammar.Ending;
import dev.formwork.grammar.Ending.Placeholder;
import org.jspecify.annotations.Nullable;

/**
 * A document's shortest ending, as tokens. A <em>placeholder</em> is a value that the
 * ending had to make up, as the {@code 0} in <code>,"year":0}</code>. No token is part
 * placeholder and part punctuation, so the plan can be followed up to each value, and the
 * value left to the model. Each placeholder has a <em>reserve</em>: the further tokens
 * that the model's own value is expected to take.
 */
record ClosingPlan(List<Step> steps) {

	/** No byte of an ending costs more tokens than this, its reserve included. */
	static final int MOST_TOKENS_PER_BYTE = 10;

	/** An ending longer than this for each token left is not worth building. */
	static final int MOST_BYTES_PER_TOKEN = 16;

	static final int STRING_RESERVE = 8;

	private static final int NUMBER_RESERVE = 6;

	private static final int OTHER_RESERVE = 2;

	/** Returns null if the ending clearly takes more than {@code budget} tokens. */
	static @Nullable ClosingPlan of(Document document, int budget) {
		if (document.endingLength() > (long) MOST_BYTES_PER_TOKEN * budget) {
			return null;
		}
		Ending ending = document.matcher().ending();
		Builder builder = new Builder(document, ending.bytes());
		for (Placeholder placeholder : ending.placeholders()) {
			builder.add(placeholder.start(), null);
			builder.add(placeholder.end(), placeholder);
		}
		builder.add(ending.bytes().length, null);
		return new ClosingPlan(builder.steps);
	}

	/** The tokens in which the model can write a document's required values. */
	static int room(Document document, int budget) {
		ClosingPlan plan = of(document, budget);
		return (plan != null) ? plan.steps.size() + plan.reserve() + document.tokensForName() : budget;
	}

	/** The tokens that the model may want for its values, beyond the placeholders'. */
	int reserve() {
		return this.steps.stream().mapToInt(Step::reserve).sum();
	}

	/** The number of values that the model has yet to write. */
	int values() {
		return (int) this.steps.stream().filter((step) -> step.reserve() > 0).count();
	}

	ClosingPlan afterFirstStep() {
		return new ClosingPlan(this.steps.subList(1, this.steps.size()));
	}

	/**
	 * @param placeholderAt the pointer of the value that this token would make up, if any
	 * @param reserve the value's reserve at its first token, else 0
	 */
	record Step(int token, @Nullable String placeholderAt, int reserve) {
	}

	private static final class Builder {

		private final List<Step> steps = new ArrayList<>();

		private final Lexicon lexicon;

		private final byte[] ending;

		private Notation notation;

		private int at;

		Builder(Document document, byte[] ending) {
			this.lexicon = document.lexicon();
			this.notation = document.notation();
			this.ending = ending;
		}

		void add(int end, @Nullable Placeholder placeholder) {
			Notation.Spelling spelling = this.notation.spell(Arrays.copyOfRange(this.ending, this.at, end));
			int reserve = (placeholder != null && end > this.at) ? reserve(placeholder) : 0;
			for (int token : this.lexicon.encodeGreedily(spelling.symbols())) {
				this.steps.add(new Step(token, (placeholder != null) ? placeholder.pointer() : null, reserve));
				reserve = 0;
			}
			this.notation = spelling.after();
			this.at = end;
		}

		private int reserve(Placeholder placeholder) {
			// A long placeholder repeats itself, so real text needs more tokens.
			int forLength = (placeholder.end() - placeholder.start()) / 3;
			byte first = this.ending[placeholder.start()];
			if (placeholder.begun()) {
				return OTHER_RESERVE + forLength;
			}
			boolean number = first == '-' || (first >= '0' && first <= '9');
			return ((first == '"') ? STRING_RESERVE : number ? NUMBER_RESERVE : OTHER_RESERVE) + forLength;
		}

	}

}

package dev.formwork.constraint.reply;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;

import dev.formwork.cfg.Derivation;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.grammar.Ending;
import dev.formwork.grammar.Ending.Placeholder;
import dev.formwork.grammar.EndingPart;
import org.jspecify.annotations.Nullable;

/**
 * A document's shortest ending, as tokens. A <em>placeholder</em> is a value that the
 * ending had to make up, as the {@code 0} in <code>,"year":0}</code>. No token is part
 * placeholder and part punctuation, so the plan can be followed up to each value, and the
 * value left to the model. Each placeholder has a <em>reserve</em>: the further tokens
 * that the model's own value is expected to take.
 * <p>
 * A plan is made at every token, so it lists only its first steps and counts the others.
 * The document keeps the count for each {@link EndingPart}, which later plans share.
 *
 * @param firstSteps up to the end of the first placeholder at most; empty only if the
 * whole plan is
 */
record ClosingPlan(List<Step> firstSteps, Size size) {

	/** No byte of an ending costs more tokens than this, its reserve included. */
	static final int MOST_TOKENS_PER_BYTE = 10;

	/** An ending longer than this for each token left is not worth building. */
	static final int MOST_BYTES_PER_TOKEN = 16;

	static final int STRING_RESERVE = 8;

	/**
	 * A sentence's ending is derived anew at each token, so a longer one is not planned.
	 */
	static final int LONGEST_DERIVATION = 4096;

	/** For a name or a number in a sentence. */
	private static final int WORD_RESERVE = 3;

	private static final int NUMBER_RESERVE = 6;

	private static final int OTHER_RESERVE = 2;

	/** Returns null if the ending clearly takes more than {@code budget} tokens. */
	static @Nullable ClosingPlan of(Document document, int budget) {
		return (document.endingLength() > (long) MOST_BYTES_PER_TOKEN * budget) ? null : of(document);
	}

	static ClosingPlan of(Document document) {
		Map<EndingPart, Size> known = document.endingSizes();
		Builder builder = new Builder(document);
		EndingPart first = document.matcher().endingInParts();
		Size own = builder.add(first.text());
		Deque<Map.Entry<EndingPart, Size>> counted = new ArrayDeque<>();
		EndingPart part = first.rest();
		for (; part != null && (builder.firstSteps.isEmpty() || !known.containsKey(part)); part = part.rest()) {
			counted.push(Map.entry(part, builder.add(part.text())));
		}
		Size rest = (part != null) ? known.getOrDefault(part, Size.NONE) : Size.NONE;
		for (Map.Entry<EndingPart, Size> entry : counted) {
			rest = rest.plus(entry.getValue());
			known.put(entry.getKey(), rest);
		}
		return new ClosingPlan(builder.firstSteps, own.plus(rest));
	}

	/** The tokens in which the model can write a document's required values. */
	static int room(Document document, int budget) {
		ClosingPlan plan = of(document, budget);
		return (plan != null) ? plan.tokens() + plan.reserve() + document.tokensForName() : budget;
	}

	/**
	 * A sentence's plan lists all its steps. Returns null if its ending has more than so
	 * many bytes.
	 */
	static @Nullable ClosingPlan of(Sentence sentence, int longest) {
		if (sentence.matcher().endingLength() > longest) {
			return null;
		}
		List<Step> steps = new ArrayList<>();
		Size size = Size.NONE;
		for (Derivation.Part part : sentence.matcher().ending().parts()) {
			int[] tokens = (part.token() >= 0) ? new int[] { part.token() }
					: sentence.matcher().grammar().spell(part.bytes());
			int reserve = part.madeUp() ? WORD_RESERVE + part.bytes().length / 3 : 0;
			for (int i = 0; i < tokens.length; i++) {
				steps.add(new Step(tokens[i], part.madeUp() ? "" : null, (i == 0) ? reserve : 0));
			}
			size = size.plus(new Size(part.bytes().length, tokens.length, reserve, Integer.signum(reserve)));
		}
		return new ClosingPlan(steps, size);
	}

	static int room(Sentence sentence, int budget) {
		ClosingPlan plan = of(sentence, LONGEST_DERIVATION);
		return (plan != null) ? plan.tokens() + plan.reserve() : budget;
	}

	int tokens() {
		return this.size.tokens();
	}

	/** The tokens that the model may want for its values, beyond the placeholders'. */
	int reserve() {
		return this.size.reserve();
	}

	/** The number of values that the model has yet to write. */
	int values() {
		return this.size.values();
	}

	/** Not for a plan with no tokens. */
	Step firstStep() {
		return this.firstSteps.getFirst();
	}

	/** Returns null if no further step is listed, and a new plan is needed. */
	@Nullable ClosingPlan afterFirstStep(Lexicon lexicon) {
		Step step = firstStep();
		Size taken = new Size(-lexicon.symbols(step.token()).length, -1, -step.reserve(),
				-Integer.signum(step.reserve()));
		return (this.firstSteps.size() == 1) ? null
				: new ClosingPlan(this.firstSteps.subList(1, this.firstSteps.size()), this.size.plus(taken));
	}

	/**
	 * @param placeholderAt the pointer of the value that this token would make up, if any
	 * @param reserve the value's reserve at its first token, else 0
	 */
	record Step(int token, @Nullable String placeholderAt, int reserve) {
	}

	/** What a stretch of an ending adds up to. */
	record Size(int symbols, int tokens, int reserve, int values) {

		static final Size NONE = new Size(0, 0, 0, 0);

		Size plus(Size other) {
			return new Size(this.symbols + other.symbols, this.tokens + other.tokens, this.reserve + other.reserve,
					this.values + other.values);
		}

	}

	private static final class Builder {

		private final List<Step> firstSteps = new ArrayList<>();

		private final Lexicon lexicon;

		private Notation notation;

		private boolean listing = true;

		Builder(Document document) {
			this.lexicon = document.lexicon();
			this.notation = document.notation();
		}

		Size add(Ending part) {
			Size size = Size.NONE;
			int at = 0;
			for (Placeholder placeholder : part.placeholders()) {
				size = size.plus(add(Arrays.copyOfRange(part.bytes(), at, placeholder.start()), null));
				size = size
					.plus(add(Arrays.copyOfRange(part.bytes(), placeholder.start(), placeholder.end()), placeholder));
				this.listing = this.firstSteps.isEmpty();
				at = placeholder.end();
			}
			size = size.plus(add(Arrays.copyOfRange(part.bytes(), at, part.bytes().length), null));
			this.listing = this.firstSteps.isEmpty();
			return size;
		}

		private Size add(byte[] json, @Nullable Placeholder placeholder) {
			Notation.Spelling spelling = this.notation.spell(json);
			this.notation = spelling.after();
			int[] tokens = this.lexicon.encodeGreedily(spelling.symbols());
			int reserve = (placeholder != null && json.length > 0 && tokens.length > 0) ? reserve(json, placeholder)
					: 0;
			for (int i = 0; this.listing && i < tokens.length; i++) {
				this.firstSteps.add(new Step(tokens[i], (placeholder != null) ? placeholder.pointer() : null,
						(i == 0) ? reserve : 0));
			}
			return new Size(spelling.symbols().length, tokens.length, reserve, Integer.signum(reserve));
		}

		private static int reserve(byte[] json, Placeholder placeholder) {
			// A long placeholder repeats itself, so real text needs more tokens.
			int forLength = json.length / 3;
			if (placeholder.begun()) {
				return OTHER_RESERVE + forLength;
			}
			boolean number = json[0] == '-' || (json[0] >= '0' && json[0] <= '9');
			return ((json[0] == '"') ? STRING_RESERVE : number ? NUMBER_RESERVE : OTHER_RESERVE) + forLength;
		}

	}

}

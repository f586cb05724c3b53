package dev.formwork.constraint.confidence;

import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Works out the probability that the model, with no mask, would have written one value.
 * <p>
 * The product of the written tokens' probabilities would be too low, because many tokens
 * lead to the same value. So at each step every candidate token is laid over the text
 * that was written from there, and only one that differs from it inside the value counts
 * against the value. Say that <code>"city": "Oslo",</code> was written. After the colon,
 * a line break agrees with it and {@code null} does not. After the quote, {@code os} and
 * {@code O} agree, and {@code Berg} does not. At the end <code>"}</code> agrees, and
 * {@code fjord} does not. The value's probability is the product of each step's share of
 * agreement.
 */
final class ValueOdds {

	private final byte[] text;

	private final int length;

	private final BitSet tight;

	private final List<Transcript.Step> steps;

	private final WrittenValue value;

	ValueOdds(byte[] text, int length, BitSet tight, List<Transcript.Step> steps, WrittenValue value) {
		this.text = text;
		this.length = length;
		this.tight = tight;
		this.steps = steps;
		this.value = value;
	}

	/**
	 * Multiplies the steps' shares of agreement.
	 * @param string the value's text, if it is a string
	 * @return null if the server wrote some of the value without asking the model
	 */
	@Nullable Estimate estimate(@Nullable String string) {
		int first = firstStep();
		int last = first;
		Map<String, Double> scored = Map.of();
		for (; last < this.steps.size() && this.steps.get(last).offset() <= this.value.end(); last++) {
			Transcript.Step step = this.steps.get(last);
			if (step.offset() < this.value.end() && reaches(last)) {
				if (step.imposed()) {
					return null;
				}
				scored = step.scored().isEmpty() ? scored : step.scored();
			}
		}
		ListedOdds listed = new ListedOdds(this.value.listed());
		double written = 1;
		for (int position = first; position < last; position++) {
			Transcript.Step step = this.steps.get(position);
			// Of a scored label, tokens only tell whether the model wanted a string.
			if (!scored.isEmpty() && (step.offset() > this.value.start() || !step.scored().isEmpty())) {
				break;
			}
			if (step.candidates() != null) {
				double share = agreement(step.offset(), step.candidates(), reaches(position), listed, written);
				written *= share;
			}
		}
		if (!scored.isEmpty()) {
			return new Estimate(listed.share(written, scored, string), listed.probabilities());
		}
		listed.credit(Arrays.copyOfRange(this.text, this.value.start(), Math.min(this.length, this.value.end() + 1)),
				written);
		return new Estimate(written, listed.probabilities());
	}

	/** Whether a token has some of the value, or follows it. */
	private boolean reaches(int position) {
		int end = (position + 1 < this.steps.size()) ? this.steps.get(position + 1).offset() : this.length;
		return end > this.value.start();
	}

	/** The first token that may reach the lead-in, found by bisection. */
	private int firstStep() {
		int low = 0;
		for (int high = this.steps.size(); high - low > 1;) {
			int middle = (low + high) >>> 1;
			if (this.steps.get(middle).offset() < this.value.leadIn()) {
				low = middle;
			}
			else {
				high = middle;
			}
		}
		return low;
	}

	/**
	 * The share of a step's probability that agrees with the value. The rest is credited
	 * to the listed values that it leads to.
	 * @param reaches whether the written token has some of the value, or follows it
	 * @param reached the probability of getting as far as this step
	 */
	private double agreement(int offset, Candidates candidates, boolean reaches, ListedOdds listed, double reached) {
		double agreeing = 0;
		double total = (offset >= this.value.start() && offset < this.value.end()) ? candidates.rest() : 0;
		Map<Overlay, Float> differing = new LinkedHashMap<>();
		for (int i = 0; i < candidates.symbols().length; i++) {
			Overlay overlay = overlay(candidates.symbols()[i], offset);
			float probability = candidates.probabilities()[i];
			if (reaches && offset == this.value.start() && isNull()
					&& Arrays.equals(candidates.symbols()[i], Bytes.of(' '))) {
				// Tokenizers join a space to null, so one on its own leads to a number.
				total += probability;
				continue;
			}
			// A token that stops short of the value leaves it to later steps. If the
			// written token did not, those steps were never taken.
			boolean counts = (overlay.end() > this.value.start()) || (overlay.rest() == null ? !reaches
					: overlay.end() == this.value.start() && !isOtherShape(overlay.rest()));
			if (counts) {
				total += probability;
				if (differsInValue(overlay)) {
					differing.put(overlay, probability);
				}
				else {
					agreeing += probability;
				}
			}
		}
		for (Map.Entry<Overlay, Float> other : differing.entrySet()) {
			byte[] shared = Arrays.copyOfRange(this.text, this.value.start(), other.getKey().end());
			listed.credit(Bytes.concat(shared, Objects.requireNonNull(other.getKey().rest())),
					reached * other.getValue() / total);
		}
		return (total > 0) ? agreeing / total : 1;
	}

	/** Lays a candidate over the text from an offset on. */
	private Overlay overlay(byte[] candidate, int offset) {
		int at = offset;
		for (int i = 0; i < candidate.length && at < this.length; i++) {
			if (!this.tight.get(at) && Bytes.isWhitespace(candidate[i])) {
				continue;
			}
			if (at == this.value.start() && this.text[at] == '"' && Bytes.isDigit(candidate[i])) {
				// A number where a string is due lacks only its quotes.
				at++;
			}
			if (at == this.length || !Spellings.same(this.text[at], candidate[i])) {
				return new Overlay(at, Arrays.copyOfRange(candidate, i, candidate.length));
			}
			at++;
		}
		// A token with no symbols is a control token, which ends whatever is open.
		return new Overlay(at, (candidate.length == 0) ? candidate : null);
	}

	/**
	 * Whether these symbols put the value in a container, or a number or a boolean in
	 * quotes. That says nothing about what the value is.
	 */
	private boolean isOtherShape(byte[] symbols) {
		boolean quotes = symbols.length > 0 && Spellings.isQuote(symbols[0])
				&& this.value.kind() != WrittenValue.Kind.STRING && !isNull();
		return quotes || (symbols.length > 0 && (symbols[0] == '[' || symbols[0] == '{'));
	}

	private boolean isNull() {
		return this.value.kind() == WrittenValue.Kind.LITERAL && (this.text[this.value.start()] | ' ') == 'n';
	}

	private boolean differsInValue(Overlay overlay) {
		byte[] rest = overlay.rest();
		if (rest == null || overlay.end() != this.value.end()) {
			return rest != null && overlay.end() < this.value.end();
		}
		// A number has no closing quote, so it differs if the candidate makes it longer.
		return this.value.kind() == WrittenValue.Kind.NUMBER && rest.length > 0
				&& (Bytes.isDigit(rest[0]) || rest[0] == '.');
	}

	/**
	 * A candidate, laid over the text.
	 *
	 * @param end the offset up to which they are the same
	 * @param rest the candidate's symbols from where it differs; null if it does not
	 */
	@SuppressWarnings("ArrayRecordComponent")
	private record Overlay(int end, byte @Nullable [] rest) {
	}

}

package dev.formwork.constraint.confidence;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A reply's documents as the model wrote them, with what else it might have written at
 * each token. The model's thread fills it, and the request's thread reads it when the
 * reply has ended. The methods are synchronized because a stop string ends a reply for
 * the request a step before it does for the model.
 * <p>
 * The text is in the model's own notation, without whitespace between tokens of JSON, so
 * that two ways to indent a value compare as equal.
 */
@Internal
public final class Transcript {

	private final List<Step> steps = new ArrayList<>();

	private final Map<Address, WrittenValue> values = new HashMap<>();

	/** Long arrays of labels share one list. */
	private final Map<List<String>, List<String>> lists = new HashMap<>();

	/** The symbols before which whitespace would be part of a key or a value. */
	private final BitSet tight = new BitSet();

	private byte[] text = new byte[256];

	private int length;

	/**
	 * Begins the reply's next token.
	 * @param imposed as in {@link Step}
	 * @param scored likewise
	 */
	public synchronized void beginToken(boolean imposed, Map<String, Double> scored) {
		this.steps.add(new Step(this.length, imposed, scored, null));
	}

	/**
	 * Notes what the model made of a token's place.
	 * @param position that of a token that has begun
	 */
	public synchronized void setCandidates(int position, Candidates candidates) {
		Step step = this.steps.get(position);
		this.steps.set(position, new Step(step.offset(), step.imposed(), step.scored(), candidates));
	}

	/**
	 * Adds a symbol of the latest token.
	 * @param inside whether it continues a key or a scalar
	 */
	public synchronized void add(byte symbol, boolean inside) {
		if (inside || !Bytes.isWhitespace(symbol)) {
			if (this.length == this.text.length) {
				this.text = Arrays.copyOf(this.text, 2 * this.length);
			}
			this.tight.set(this.length, inside);
			this.text[this.length++] = symbol;
		}
	}

	/** How many symbols there are. */
	public synchronized int length() {
		return this.length;
	}

	/** Adds a value, or makes one that is here longer. */
	public synchronized void put(Address address, WrittenValue value) {
		this.values.put(address, value);
	}

	public synchronized @Nullable WrittenValue get(Address address) {
		return this.values.get(address);
	}

	/** An equal list, which is the same one for all the values that have it. */
	public synchronized List<String> share(List<String> listed) {
		return this.lists.computeIfAbsent(listed, (_) -> listed);
	}

	/** Null if the model did not write this value, or not all of it. */
	synchronized @Nullable Estimate estimate(Address address, @Nullable String string) {
		WrittenValue value = this.values.get(address);
		return (value != null) ? new ValueOdds(this.text, this.length, this.tight, this.steps, value).estimate(string)
				: null;
	}

	/**
	 * Where a value stands in a reply.
	 *
	 * @param call the index of the call, or -1 in an answer
	 */
	public record Address(int call, String pointer) {
	}

	/**
	 * One token.
	 *
	 * @param offset where its symbols begin in the text
	 * @param imposed whether the server wrote it in order to end the reply
	 * @param scored if it chose between scored labels, the probability of each by its
	 * JSON
	 * @param candidates null if the model was not asked
	 */
	record Step(int offset, boolean imposed, Map<String, Double> scored, @Nullable Candidates candidates) {
	}

}

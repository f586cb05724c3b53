package dev.formwork.constraint.reply;

import java.util.Map;
import java.util.Objects;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.Place;
import dev.formwork.constraint.confidence.Candidates;
import dev.formwork.constraint.confidence.Transcript;
import dev.formwork.constraint.confidence.WrittenValue;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Writes one sequence's {@link Transcript}. It follows the reply from outside, by reading
 * each token again with a copy of the phase before it, and changes nothing in the reply.
 * For the model's thread.
 */
@Internal
public final class OddsRecorder {

	/** A value from a longer list is reported with no alternatives. */
	private static final int LONGEST_LIST = 256;

	private final Lexicon lexicon;

	private final Transcript transcript;

	private final int mostTokens;

	/** How many calls' arguments have ended. */
	private int calls;

	/** For the token that is about to be sampled. */
	private @Nullable Candidates pending;

	/** For the same token, if it begins a label that was scored. */
	private Map<String, Double> scored = Map.of();

	private int position;

	/** Where the latest scalar ended, or the latest container opened or closed. */
	private int leadIn;

	private Transcript.@Nullable Address open;

	/**
	 * Begins a record.
	 * @param mostTokens after which it records nothing
	 */
	public OddsRecorder(Lexicon lexicon, Transcript transcript, int mostTokens) {
		this.mostTokens = mostTokens;
		this.lexicon = lexicon;
		this.transcript = transcript;
	}

	/** Whether {@link #beforeSampling} reads the logits at this place. */
	public boolean needsAllLogits(Place place) {
		return this.position < this.mostTokens && place.snapshot().phase() instanceof Document;
	}

	/** Takes the logits of the next token, before anything has adjusted them. */
	public void beforeSampling(Place place, float[] logits) {
		this.pending = needsAllLogits(place) ? candidates(logits) : null;
	}

	/** Takes the probability of each label that the next token chooses between. */
	public void onScored(Map<String, Double> probabilities) {
		this.scored = probabilities;
	}

	/** Takes the logits that a forced token would have been sampled from. */
	public void afterForcing(int position, float[] logits) {
		if (position < this.mostTokens) {
			this.transcript.setCandidates(position, candidates(logits));
		}
	}

	private Candidates candidates(float[] logits) {
		return Candidates.of(logits, this.lexicon.size(), this.lexicon::symbols);
	}

	/** Takes the reply's next token, and the place before it. */
	public void onToken(Place before, int token, Origin origin) {
		if (this.position >= this.mostTokens) {
			return;
		}
		this.transcript.beginToken(origin == Origin.CLOSING, this.scored);
		this.scored = Map.of();
		if (this.pending != null) {
			this.transcript.setCandidates(this.position, this.pending);
			this.pending = null;
		}
		this.position++;
		Phase phase = before.snapshot().phase();
		byte[] symbols = this.lexicon.symbols(token);
		for (int i = 0; i < symbols.length && phase != null; i++) {
			Phase next = (origin == Origin.SAMPLED && phase instanceof Document document)
					? document.copy().readAsMeant(Bytes.of(symbols[i]), Output.NOWHERE) : null;
			next = (next != null) ? next : phase.copy().read(symbols[i], Output.NOWHERE);
			if (phase instanceof Document document && next != null) {
				record(document, symbols[i], next);
			}
			phase = next;
		}
	}

	private void record(Document before, byte symbol, Phase next) {
		Position from = before.cursor().position();
		Position to = (next instanceof Document after) ? after.cursor().position() : Position.AFTER_VALUE;
		boolean continues = from == Position.IN_STRING || from == Position.IN_LITERAL
				|| (from == Position.IN_NUMBER && to == Position.IN_NUMBER);
		int offset = this.transcript.length();
		this.transcript.add(symbol, continues || from == Position.IN_KEY);
		if (!continues) {
			this.open = null;
		}
		// In XML, the first letter of Python's True stands for all of JSON's true.
		boolean isWholeWord = from == Position.BEFORE_VALUE && to == Position.AFTER_VALUE && Character.isLetter(symbol);
		if (this.open == null && (continues || isWholeWord || isInScalar(to))) {
			this.open = begin((continues || isWholeWord) ? before : (Document) next, offset);
		}
		if (this.open != null) {
			WrittenValue value = Objects.requireNonNull(this.transcript.get(this.open));
			this.transcript.put(this.open, value.endingAt(this.transcript.length()));
		}
		if (this.open != null || (from != Position.IN_KEY && "{}[]".indexOf(symbol) >= 0)) {
			this.leadIn = this.transcript.length();
		}
		if (!isInScalar(to)) {
			this.open = null;
		}
		this.calls += (before.channel() == Channel.ARGUMENTS && !(next instanceof Document)) ? 1 : 0;
	}

	private static boolean isInScalar(Position position) {
		return position == Position.IN_STRING || position == Position.IN_NUMBER || position == Position.IN_LITERAL;
	}

	/** A value is there already if it seemed to end, at a quote that was part of it. */
	private Transcript.Address begin(Document inside, int offset) {
		Transcript.Address address = new Transcript.Address((inside.channel() == Channel.ARGUMENTS) ? this.calls : -1,
				inside.matcher().pointer());
		if (this.transcript.get(address) == null) {
			WrittenValue.Kind kind = switch (inside.cursor().position()) {
				case IN_STRING -> WrittenValue.Kind.STRING;
				case IN_NUMBER -> WrittenValue.Kind.NUMBER;
				default -> WrittenValue.Kind.LITERAL;
			};
			this.transcript.put(address, new WrittenValue(Math.min(this.leadIn, offset), offset, offset, kind,
					this.transcript.share(inside.matcher().listedValues(LONGEST_LIST))));
		}
		return address;
	}

}

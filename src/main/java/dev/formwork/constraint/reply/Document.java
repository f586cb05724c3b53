package dev.formwork.constraint.reply;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.grammar.EndingPart;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A value that a grammar governs: the answer, or one call's arguments. Its
 * {@link Notation} turns the model's symbols into JSON, which goes to the matcher and
 * then to the client. While the notation may still read the latest symbols another way,
 * their JSON is held back. So are arguments that precede their tool's name, until only
 * one of the {@link CandidateTools} is left.
 */
final class Document implements Phase {

	private static final byte[][] AFTER_NUMBER = { Bytes.of(','), Bytes.of(']'), Bytes.of('}') };

	/** Beyond this, tags are too small a part of an ending to be worth counting. */
	private static final int LONGEST_SPELLED_ENDING = 4096;

	private final Lexicon lexicon;

	private final Channel channel;

	private final Function<Document, Phase> next;

	/** This value's table of counted ending parts, which its copies share. */
	private final Map<EndingPart, ClosingPlan.Size> endingSizes;

	private Matcher matcher;

	private Notation notation;

	private JsonCursor cursor = JsonCursor.START;

	/** What the matcher has accepted and the client has yet to get. */
	private byte[] held = Bytes.NONE;

	/** How many bytes the client has got. */
	private int released;

	private boolean awaitsName;

	/**
	 * @param next gives the phase that follows once no more of the value may come
	 */
	Document(Lexicon lexicon, Channel channel, Matcher matcher, Notation notation, Function<Document, Phase> next) {
		this(lexicon, channel, matcher, notation, next, new WeakHashMap<>());
	}

	private Document(Lexicon lexicon, Channel channel, Matcher matcher, Notation notation,
			Function<Document, Phase> next, Map<EndingPart, ClosingPlan.Size> endingSizes) {
		this.endingSizes = endingSizes;
		this.lexicon = lexicon;
		this.channel = channel;
		this.matcher = matcher;
		this.notation = notation;
		this.next = next;
		this.awaitsName = matcher instanceof CandidateTools;
	}

	@Override
	public @Nullable Phase read(byte symbol, Output output) {
		return moveOn(this.notation.read(symbol, this), symbol, output);
	}

	/**
	 * As {@link #read(byte[], Output)}, but with {@link Notation#readAsMeant}. This takes
	 * some tokens that the mask lacks.
	 */
	@Nullable Phase readAsMeant(byte[] symbols, Output output) {
		Phase phase = this;
		for (int i = 0; i < symbols.length && phase != null; i++) {
			phase = equals(phase) ? moveOn(this.notation.readAsMeant(symbols[i], this), symbols[i], output)
					: phase.read(symbols[i], output);
		}
		return phase;
	}

	private @Nullable Phase moveOn(@Nullable Notation after, byte symbol, Output output) {
		if (after == null) {
			if (symbol != Lexicon.END || !this.matcher.canEnd()) {
				return null;
			}
			release(this.held.length, output);
			return Finished.INSTANCE;
		}
		this.notation = after;
		// Only the next token shows whether the model wanted a longer number.
		boolean finished = this.matcher.isFinished() && this.cursor.position() != Position.IN_NUMBER
				&& !after.mayReopenString();
		Mark undecided = finished ? null : after.undecidedSince();
		if (this.awaitsName
				&& ((undecided != null) ? undecided.matcher() : this.matcher) instanceof CandidateTools tools
				&& tools.names().size() == 1) {
			output.write(Channel.CALL, tools.names().getFirst().getBytes(StandardCharsets.UTF_8));
			this.awaitsName = false;
		}
		release((undecided != null) ? undecided.length() - this.released : this.held.length, output);
		return finished ? this.next.apply(this) : this;
	}

	private void release(int count, Output output) {
		if (count > 0 && !this.awaitsName) {
			boolean all = count == this.held.length;
			output.write(this.channel, all ? this.held : Arrays.copyOf(this.held, count));
			this.held = all ? Bytes.NONE : Arrays.copyOfRange(this.held, count, this.held.length);
			this.released += count;
		}
	}

	@Override
	public Phase settle(Output output) {
		Document settled = copy();
		settled.notation = this.notation.decided();
		settled.release(this.held.length, output);
		return settled;
	}

	/** Gives the matcher some JSON; returns false, and stays put, if it may not come. */
	boolean match(byte[] json) {
		if (!this.matcher.advance(json)) {
			return false;
		}
		for (byte value : json) {
			this.cursor = this.cursor.after(value);
		}
		return true;
	}

	/** As {@link #match}, and passes the JSON on to the client. */
	boolean write(byte[] json) {
		return write(json, json);
	}

	/**
	 * As {@link #match}, and passes {@code text} on to the client in the JSON's place.
	 */
	boolean write(byte[] json, byte[] text) {
		boolean matched = match(json);
		if (matched) {
			this.held = (this.held.length == 0) ? text : Bytes.concat(this.held, text);
		}
		return matched;
	}

	/** A copy in which the open number will lose any exponent that it ends up with. */
	Document withPlainNumber() {
		return in(this.notation.withPlainNumber());
	}

	/** This place, to come back to for as long as the notation is undecided. */
	Mark mark() {
		return new Mark(this.matcher.copy(), this.cursor, this.held, this.released + this.held.length);
	}

	void rewind(Mark mark) {
		this.matcher = mark.matcher().copy();
		this.cursor = mark.cursor();
		int stillHeld = mark.length() - this.released;
		this.held = Arrays.copyOfRange(mark.held(), mark.held().length - stillHeld, mark.held().length);
	}

	@Override
	public void allow(AllowedTokens allowed) {
		this.notation.allow(this, allowed);
		if (this.channel == Channel.ARGUMENTS) {
			// Models close the arguments and the call around them with one token.
			addReadable(this.lexicon.pastBrace(), allowed);
		}
	}

	/**
	 * Sets {@code allowed} for a string that the notation writes without escapes. Most
	 * tokens mean the same with and without them, so the matcher's own mask answers for
	 * those. The few others are tried one by one.
	 * @param inString a matcher that stands inside the string
	 */
	void allowInRawString(Matcher inString, AllowedTokens allowed) {
		allowed.setTo(inString);
		allowed.retain(this.lexicon.verbatim());
		addReadable(this.lexicon.notVerbatim(), allowed);
	}

	private void addReadable(int[] tokens, AllowedTokens allowed) {
		for (int token : tokens) {
			if (!allowed.contains(token) && reads(token)) {
				allowed.add(token);
			}
		}
	}

	/** Whether the token may come next, read to the letter. */
	boolean reads(int token) {
		byte[] symbols = this.lexicon.symbols(token);
		return symbols.length > 0 && copy().read(symbols, Output.NOWHERE) != null;
	}

	/** Whether the token is a slip that {@link #readAsMeant} mends. */
	boolean readsOnlyAsMeant(int token) {
		byte[] symbols = this.lexicon.symbols(token);
		return symbols.length > 0 && !reads(token) && copy().readAsMeant(symbols, Output.NOWHERE) != null;
	}

	/** Nothing is forced after a quote that the model may have meant as a character. */
	@Override
	public byte[] forced() {
		return this.notation.mayReopenString() ? Bytes.NONE : this.notation.dictate(this.matcher.forcedBytes());
	}

	@Override
	public String expected() {
		return this.matcher.expected();
	}

	@Override
	public Document copy() {
		Document copy = new Document(this.lexicon, this.channel, this.matcher.copy(), this.notation, this.next,
				this.endingSizes);
		copy.cursor = this.cursor;
		copy.held = this.held;
		copy.released = this.released;
		copy.awaitsName = this.awaitsName;
		return copy;
	}

	/** A copy that reads on from another state of the notation. */
	Document in(Notation state) {
		Document copy = copy();
		copy.notation = state;
		return copy;
	}

	@Override
	public boolean awaitsName() {
		return this.awaitsName;
	}

	/** The tokens that the call needs after this document, for its name. */
	int tokensForName() {
		return (this.awaitsName && this.matcher instanceof CandidateTools tools) ? tools.tokensForName() : 0;
	}

	/** The JSON that the client has yet to get. */
	byte[] held() {
		return this.held;
	}

	/** The symbols in the shortest ending, as {@link Matcher#endingLength()}. */
	int endingLength() {
		int length = this.matcher.endingLength();
		return (this.notation.hasTags() && length <= LONGEST_SPELLED_ENDING) ? ClosingPlan.of(this).size().symbols()
				: length;
	}

	/**
	 * For {@link ClosingPlan}, on the model's thread. Each size includes the parts after.
	 */
	Map<EndingPart, ClosingPlan.Size> endingSizes() {
		return this.endingSizes;
	}

	/** Whether the symbol would lengthen a number that has a digit last. */
	boolean continuesNumber(byte symbol) {
		return this.cursor.position() == Position.IN_NUMBER && Bytes.isDigit(this.cursor.lastByte())
				&& JsonCursor.isNumberByte(symbol);
	}

	/** Whether the open string or number is a whole value as it stands. */
	boolean canEndScalar() {
		if (this.cursor.position() == Position.IN_STRING) {
			return !this.cursor.isEscaped() && accepts(Bytes.of('"'));
		}
		for (byte[] delimiter : AFTER_NUMBER) {
			if (accepts(delimiter)) {
				return true;
			}
		}
		return this.matcher.canEnd();
	}

	/** Whether the matcher would take this JSON next. */
	boolean accepts(byte[] json) {
		return this.matcher.copy().advance(json);
	}

	JsonCursor cursor() {
		return this.cursor;
	}

	Lexicon lexicon() {
		return this.lexicon;
	}

	Channel channel() {
		return this.channel;
	}

	Matcher matcher() {
		return this.matcher;
	}

	Notation notation() {
		return this.notation;
	}

	/**
	 * A document's state before some symbol. Its matcher is never advanced.
	 *
	 * @param length of the document then, which ends with the held bytes
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Mark(Matcher matcher, JsonCursor cursor, byte[] held, int length) {
	}

}

package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Node;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** Inside a string or a key. In free text, a character leads back to the same state. */
final class StringState extends ParseState implements OpenValue {

	/**
	 * Bytes to try in the middle of a character, those that finish an escape at once
	 * first.
	 */
	private static final String ESCAPE_BYTES = "nt\"\\/rbfu0123456789acde";

	final StringContext context;

	final StringCandidate[] candidates;

	/** See {@link JsonChars}. */
	final int partial;

	private final boolean blank;

	/**
	 * The characters so far, if the context will need them. A word or a span knows its
	 * own text, so they are kept only for a pattern.
	 */
	private final @Nullable PersistentList<Integer> text;

	private StringState(StringContext context, StringCandidate[] candidates, int partial, boolean blank,
			@Nullable PersistentList<Integer> text) {
		this.context = context;
		this.candidates = candidates;
		this.partial = partial;
		this.blank = blank;
		this.text = text;
	}

	/** An open string that is a whole document. */
	static StringState alone(StringCandidate candidate) {
		ValueConstraint unread = new ValueConstraint(new ValueRule(Node.ANYTHING, List.of()), ValueSet.EMPTY);
		return open(ValueStart.root(new Spacing(0, false), unread, false), List.of(candidate));
	}

	static StringState open(StringContext context, List<StringCandidate> candidates) {
		boolean free = false;
		for (int i = 0; i < candidates.size(); i++) {
			free |= candidates.get(i) instanceof PatternCandidate;
		}
		return new StringState(context, candidates.toArray(new StringCandidate[0]), JsonChars.READY, true,
				(free && (context.isKey() || context.captures())) ? PersistentList.empty() : null);
	}

	/** This state with a single candidate in place of its own, which is not a pattern. */
	StringState withOnly(StringCandidate candidate) {
		return new StringState(context, new StringCandidate[] { candidate }, partial, false, null);
	}

	StringState withoutSpans() {
		return new StringState(context,
				Arrays.stream(candidates)
					.filter((one) -> !(one instanceof SpanCandidate))
					.toArray(StringCandidate[]::new),
				partial, blank, text);
	}

	@Override
	@Nullable ParseState step(int b) {
		if (candidates.length > 1 || text != null) {
			WorkBudget.charge(candidates.length);
		}
		int result = JsonChars.step(partial, b);
		if (JsonChars.isCodePoint(result)) {
			return afterCharacter(result);
		}
		if (result == JsonChars.CLOSING_QUOTE) {
			return closed();
		}
		for (int i = 0; result != JsonChars.ERROR && i < candidates.length; i++) {
			if (candidates[i].continuesAfter(result)) {
				return new StringState(context, candidates, result, false, text);
			}
		}
		return null;
	}

	@SuppressWarnings("ReferenceEquality")
	private @Nullable StringState afterCharacter(int codePoint) {
		StringCandidate[] alive = candidates;
		int size = 0;
		for (StringCandidate candidate : candidates) {
			StringCandidate next = candidate.next(codePoint);
			if (next != null) {
				if (alive[size] != next) {
					alive = (alive == candidates) ? candidates.clone() : alive;
					alive[size] = next;
				}
				size++;
			}
		}
		if (size == candidates.length && alive == candidates && partial == JsonChars.READY && !blank && text == null) {
			return this;
		}
		return (size == 0) ? null
				: new StringState(context, (size == alive.length) ? alive : Arrays.copyOf(alive, size), JsonChars.READY,
						false, (text == null) ? null : text.plus(codePoint));
	}

	private @Nullable ParseState closed() {
		BitSet constraintIds = new BitSet();
		String word = null;
		for (StringCandidate candidate : candidates) {
			if (candidate.canEnd()) {
				constraintIds.set(candidate.constraintId());
				word = (candidate instanceof WordCandidate words) ? words.node().word(words.node().from)
						: (candidate instanceof SpanCandidate span && context.captures()) ? span.prefix().text() : word;
			}
		}
		return constraintIds.isEmpty() ? null
				: context.after(constraintIds, (word == null && text != null) ? PersistentList.text(text) : word);
	}

	/** The state after the closing quote, for this candidate alone. */
	ParseState after(SpanCandidate span) {
		return context.after(span.constraintId(), context.captures() ? span.prefix().text() : null);
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		StringWalk.collect(this, node, walk);
	}

	/** Whether every character that may come next can be written without an escape. */
	boolean escapeIsNeedless() {
		return partial == JsonChars.READY && Arrays.stream(candidates)
			.noneMatch((candidate) -> candidate.continuesWithin(0, ' ' - 1) || candidate.continuesWithin('"', '"')
					|| candidate.continuesWithin('\\', '\\') || candidate.continuesWithin(0x7F, 0x7F)
					|| candidate.continuesWithin(JsonChars.FIRST_UNSPELLABLE, Character.MAX_CODE_POINT));
	}

	@Override
	byte[] nextEndingBytes() {
		if (partial == JsonChars.READY) {
			return JsonChars.spellAndClose((candidates.length == 1 && candidates[0] instanceof WordCandidate only)
					? only.cheapestRest(context) : cheapest().text());
		}
		for (int i = 0; i < ESCAPE_BYTES.length() + 0x40; i++) {
			int b = (i < ESCAPE_BYTES.length()) ? ESCAPE_BYTES.charAt(i) : 0x80 + i - ESCAPE_BYTES.length();
			if (step(b) != null) {
				return Bytes.of(b);
			}
		}
		throw new IllegalStateException("A character cannot be finished");
	}

	private StringCandidate.Remainder cheapest() {
		StringCandidate.Remainder best = candidates[0].cheapestRemainder(context);
		for (int i = 1; i < candidates.length; i++) {
			StringCandidate.Remainder remainder = candidates[i].cheapestRemainder(context);
			best = (remainder.cost() < best.cost()) ? remainder : best;
		}
		return best;
	}

	@Override
	public long cost() {
		return cheapest().cost();
	}

	@Override
	public boolean leavesAChoice() {
		return someWords().size() > 1 || !Arrays.stream(candidates).allMatch(WordCandidate.class::isInstance);
	}

	/** Whether nothing has been written since the opening quote. */
	boolean isBlank() {
		return blank;
	}

	private List<String> someWords() {
		return Arrays.stream(candidates)
			.flatMap((candidate) -> ((candidate instanceof WordCandidate words)
					? words.someWords(Phrases.MOST_OPTIONS + 2) : List.<String>of())
				.stream())
			.distinct()
			.limit(Phrases.MOST_OPTIONS + 2)
			.toList();
	}

	/** What the whole string may be. */
	String describeValue() {
		List<String> options = new ArrayList<>(someWords().stream().map(Phrases::quoted).toList());
		if (Arrays.stream(candidates).anyMatch(PatternCandidate.class::isInstance)) {
			options.addFirst(context.isKey() ? "a new key" : "a string");
		}
		else if (Arrays.stream(candidates).anyMatch(SpanCandidate.class::isInstance)) {
			options.addFirst("a span of the messages");
		}
		return Phrases.either(options);
	}

	@Override
	@Nullable ValueStart valueStart() {
		return context.beforeQuote().valueStart();
	}

	@Override
	@Nullable ContainerState container() {
		return context.beforeQuote().container();
	}

	@Override
	String expected() {
		if (partial != JsonChars.READY) {
			return "the rest of a character";
		}
		List<String> options = new ArrayList<>();
		for (StringCandidate candidate : candidates) {
			if (candidate instanceof PatternCandidate pattern && pattern.continuesWithin(0, Character.MAX_CODE_POINT)) {
				Dfa dfa = pattern.language().dfa();
				options
					.add(dfa.acceptsAnything(pattern.state()) ? "more text" : "text that fits the pattern or format");
			}
			if (candidate instanceof SpanCandidate span && span.continuesWithin(0, Character.MAX_CODE_POINT)) {
				options.add("text from the messages");
			}
		}
		int written = Arrays.stream(candidates)
			.mapToInt((candidate) -> (candidate instanceof WordCandidate known) ? known.node().offset : 0)
			.max()
			.orElse(0);
		List<String> words = someWords().stream()
			.filter((word) -> word.length() > written)
			.map(Phrases::quoted)
			.toList();
		if (!words.isEmpty()) {
			options.add("the rest of " + Phrases.either(words));
		}
		if (closed() != null) {
			options.add("a closing quote");
		}
		return Phrases.either(options.stream().distinct().toList());
	}

}

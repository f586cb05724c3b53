package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/** Inside a string or a key. In free text, a character leads back to the same state. */
final class StringState extends State implements OpenValue {

	/**
	 * Bytes to try in the middle of a character, those that finish an escape at once
	 * first.
	 */
	private static final String ESCAPE_BYTES = "nt\"\\/rbfu0123456789acde";

	final StringEnd end;

	final Strand[] strands;

	/** See {@link JsonChars}. */
	final int partial;

	private final boolean blank;

	/** The characters so far, if the end will need them and no trie would tell. */
	private final @Nullable Chain<Integer> text;

	private StringState(StringEnd end, Strand[] strands, int partial, boolean blank, @Nullable Chain<Integer> text) {
		this.end = end;
		this.strands = strands;
		this.partial = partial;
		this.blank = blank;
		this.text = text;
	}

	static StringState open(StringEnd end, List<Strand> strands) {
		boolean free = false;
		for (int i = 0; i < strands.size(); i++) {
			free |= strands.get(i) instanceof PatternStrand;
		}
		return new StringState(end, strands.toArray(new Strand[0]), JsonChars.READY, true,
				(free && (end.isKey() || end.captures())) ? Chain.empty() : null);
	}

	/** This state, had only one of its word strands come so far. */
	StringState withOnly(WordStrand strand) {
		return new StringState(end, new Strand[] { strand }, partial, false, null);
	}

	@Override
	@Nullable State step(int b) {
		if (strands.length > 1 || text != null) {
			WorkBudget.charge(strands.length);
		}
		int result = JsonChars.step(partial, b);
		if (JsonChars.isCodePoint(result)) {
			return afterCharacter(result);
		}
		if (result == JsonChars.CLOSING_QUOTE) {
			return closed();
		}
		for (int i = 0; result != JsonChars.ERROR && i < strands.length; i++) {
			if (strands[i].continuesAfter(result)) {
				return new StringState(end, strands, result, false, text);
			}
		}
		return null;
	}

	@SuppressWarnings("ReferenceEquality")
	private @Nullable StringState afterCharacter(int codePoint) {
		Strand[] alive = strands;
		int size = 0;
		for (Strand strand : strands) {
			Strand next = strand.next(codePoint);
			if (next != null) {
				if (alive[size] != next) {
					alive = (alive == strands) ? strands.clone() : alive;
					alive[size] = next;
				}
				size++;
			}
		}
		if (size == strands.length && alive == strands && partial == JsonChars.READY && !blank && text == null) {
			return this;
		}
		return (size == 0) ? null : new StringState(end, (size == alive.length) ? alive : Arrays.copyOf(alive, size),
				JsonChars.READY, false, (text == null) ? null : text.plus(codePoint));
	}

	private @Nullable State closed() {
		BitSet owners = new BitSet();
		String word = null;
		for (Strand strand : strands) {
			if (strand.canEnd()) {
				owners.set(strand.owner());
				word = (strand instanceof WordStrand words) ? words.node().word(words.node().from) : word;
			}
		}
		return owners.isEmpty() ? null : end.after(owners, (word == null && text != null) ? Chain.text(text) : word);
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		StringWalk.collect(this, node, walk);
	}

	/**
	 * Whether a backslash here could only respell a character that may be written as it
	 * is.
	 */
	boolean escapeIsNeedless() {
		return partial == JsonChars.READY && Arrays.stream(strands)
			.noneMatch((strand) -> strand.continuesWithin(0, ' ' - 1) || strand.continuesWithin('"', '"')
					|| strand.continuesWithin('\\', '\\') || strand.continuesWithin(0x7F, 0x7F)
					|| strand.continuesWithin(JsonChars.FIRST_UNSPELLABLE, Character.MAX_CODE_POINT));
	}

	@Override
	byte[] towardsEnd() {
		if (partial == JsonChars.READY) {
			return JsonChars.spellAndClose((strands.length == 1 && strands[0] instanceof WordStrand only)
					? only.cheapestRest(end) : cheapest().text());
		}
		for (int i = 0; i < ESCAPE_BYTES.length() + 0x40; i++) {
			int b = (i < ESCAPE_BYTES.length()) ? ESCAPE_BYTES.charAt(i) : 0x80 + i - ESCAPE_BYTES.length();
			if (step(b) != null) {
				return oneByte(b);
			}
		}
		throw new IllegalStateException("A character cannot be finished");
	}

	private Strand.Completion cheapest() {
		Strand.Completion best = strands[0].completion(end);
		for (int i = 1; i < strands.length; i++) {
			Strand.Completion completion = strands[i].completion(end);
			best = (completion.cost() < best.cost()) ? completion : best;
		}
		return best;
	}

	@Override
	public long cost() {
		return cheapest().cost();
	}

	@Override
	public boolean leavesAChoice() {
		return someWords().size() > 1 || Arrays.stream(strands).anyMatch(PatternStrand.class::isInstance);
	}

	/** Whether nothing has been written since the opening quote. */
	boolean isBlank() {
		return blank;
	}

	private List<String> someWords() {
		return Arrays.stream(strands)
			.flatMap((strand) -> ((strand instanceof WordStrand words) ? words.someWords(Phrases.MOST_OPTIONS + 2)
					: List.<String>of())
				.stream())
			.distinct()
			.limit(Phrases.MOST_OPTIONS + 2)
			.toList();
	}

	/** What the whole string may be. */
	String describeValue() {
		List<String> options = new ArrayList<>(someWords().stream().map(Phrases::quoted).toList());
		if (Arrays.stream(strands).anyMatch(PatternStrand.class::isInstance)) {
			options.addFirst(end.isKey() ? "a new key" : "a string");
		}
		return Phrases.either(options);
	}

	@Override
	@Nullable Slot slot() {
		return end.place().slot();
	}

	@Override
	@Nullable Container container() {
		return end.place().container();
	}

	@Override
	String expected() {
		if (partial != JsonChars.READY) {
			return "the rest of a character";
		}
		List<String> options = new ArrayList<>();
		for (Strand strand : strands) {
			if (strand instanceof PatternStrand pattern && pattern.continuesWithin(0, Character.MAX_CODE_POINT)) {
				Dfa dfa = pattern.language().dfa();
				options
					.add(dfa.acceptsAnything(pattern.state()) ? "more text" : "text that fits the pattern or format");
			}
		}
		int written = Arrays.stream(strands)
			.mapToInt((strand) -> (strand instanceof WordStrand known) ? known.node().offset : 0)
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

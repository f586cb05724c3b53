package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.Vocabulary;

/**
 * Spells every token as <em>symbols</em>, so that one byte-level automaton can follow a
 * whole reply. A text token's symbols are its bytes. A marker, such as {@code </think>},
 * and the end of the sequence are each one byte that UTF-8 never uses, so no text can
 * pass for them. Other control tokens have no symbols, and are never allowed.
 */
@Internal
public final class Lexicon {

	static final byte END = (byte) 0xFF;

	private static final int FIRST_MARKER = 0xF5;

	private final Tokenizer tokenizer;

	private final List<Marker> markers = new ArrayList<>();

	private final byte[][] symbols;

	private final int[] endTokens;

	private final int[] sortedTokens;

	private final byte[][] sortedSymbols;

	private final AllowedTokens spelled;

	private final AllowedTokens text;

	private final AllowedTokens verbatim;

	private final int[] notVerbatim;

	private final int[] pastBrace;

	private final int[] startingWithQuote;

	/**
	 * Spells out a vocabulary.
	 * @param markerSpellings the markers of the model's formats; those that are not a
	 * token of their own stay text
	 */
	public Lexicon(Tokenizer tokenizer, List<String> markerSpellings) {
		this.tokenizer = tokenizer;
		Vocabulary vocabulary = tokenizer.vocabulary();
		this.symbols = new byte[vocabulary.size()][];
		Arrays.setAll(this.symbols,
				(token) -> anyByte(vocabulary.bytes(token), Lexicon::isMarker) ? Bytes.NONE : vocabulary.bytes(token));
		this.endTokens = vocabulary.endTokens();
		for (int token : this.endTokens) {
			this.symbols[token] = Bytes.of(END);
		}
		for (String spelling : markerSpellings) {
			tokenizer.addedToken(spelling).stream().filter((token) -> !vocabulary.isEnd(token)).forEach((token) -> {
				this.symbols[token] = Bytes.of(FIRST_MARKER + this.markers.size());
				this.markers.add(new Marker(spelling, token));
			});
		}
		this.sortedTokens = tokens((token) -> true).boxed()
			.sorted(Comparator.comparing(this::symbols, Arrays::compareUnsigned))
			.mapToInt(Integer::intValue)
			.toArray();
		this.sortedSymbols = Arrays.stream(this.sortedTokens).mapToObj(this::symbols).toArray(byte[][]::new);
		this.spelled = new AllowedTokens(this.symbols.length);
		Arrays.stream(this.sortedTokens).forEach(this.spelled::add);
		this.text = new AllowedTokens(this.symbols.length);
		tokens((token) -> !isMarker(symbols(token)[0])).forEach(this.text::add);
		this.verbatim = new AllowedTokens(this.symbols.length);
		tokens((token) -> !anyByte(symbols(token), Lexicon::dependsOnNotation)).forEach(this.verbatim::add);
		this.notVerbatim = tokens((token) -> !this.verbatim.contains(token)).toArray();
		this.pastBrace = tokens(
				(token) -> anyByte(Arrays.copyOf(symbols(token), symbols(token).length - 1), (value) -> value == '}'))
			.toArray();
		this.startingWithQuote = tokens((token) -> symbols(token)[0] == '"').toArray();
	}

	private IntStream tokens(IntPredicate condition) {
		return IntStream.range(0, this.symbols.length).filter((token) -> symbols(token).length > 0).filter(condition);
	}

	private static boolean anyByte(byte[] bytes, IntPredicate condition) {
		for (byte value : bytes) {
			if (condition.test(value)) {
				return true;
			}
		}
		return false;
	}

	private static boolean dependsOnNotation(int symbol) {
		return (symbol & 0xFF) < ' ' || symbol == '"' || symbol == '\\' || symbol == ':' || symbol == '}'
				|| isMarker(symbol);
	}

	/** Whether a symbol is a marker or the end, and not a byte of text. */
	static boolean isMarker(int symbol) {
		return (symbol & 0xFF) >= FIRST_MARKER;
	}

	int size() {
		return this.symbols.length;
	}

	/** Shared, and not to be changed. */
	byte[] symbols(int token) {
		return (token < this.symbols.length) ? this.symbols[token] : Bytes.NONE;
	}

	/** Spells a piece of a format, in which a marker's spelling means the marker. */
	byte[] spell(String format) {
		for (Marker marker : this.markers) {
			int at = format.indexOf(marker.spelling());
			if (at >= 0) {
				return Bytes.concat(spell(format.substring(0, at)), symbols(marker.token()),
						spell(format.substring(at + marker.spelling().length())));
			}
		}
		return format.getBytes(StandardCharsets.UTF_8);
	}

	/** The token of a marker other than {@link #END}. */
	int markerToken(byte symbol) {
		return this.markers.get((symbol & 0xFF) - FIRST_MARKER).token();
	}

	int[] endTokens() {
		return this.endTokens;
	}

	Vocabulary vocabulary() {
		return this.tokenizer.vocabulary();
	}

	boolean startsWith(int token, byte symbol) {
		return symbols(token).length > 0 && symbols(token)[0] == symbol;
	}

	/** Every token that has symbols. */
	AllowedTokens spelled() {
		return this.spelled;
	}

	/** Every token that is neither a marker nor an end. */
	AllowedTokens text() {
		return this.text;
	}

	/** The tokens that mean the same inside a string in every {@link Notation}. */
	AllowedTokens verbatim() {
		return this.verbatim;
	}

	int[] notVerbatim() {
		return this.notVerbatim;
	}

	/** The tokens that go on after a closing brace. */
	int[] pastBrace() {
		return this.pastBrace;
	}

	int[] startingWithQuote() {
		return this.startingWithQuote;
	}

	/** Tokenizes as the model would have. The text must be whole characters. */
	int[] encode(byte[] symbols) {
		IntStream.Builder tokens = IntStream.builder();
		ByteArrayOutputStream run = new ByteArrayOutputStream();
		for (int i = 0; i <= symbols.length; i++) {
			if (i < symbols.length && !isMarker(symbols[i])) {
				run.write(symbols[i]);
				continue;
			}
			if (run.size() > 0) {
				Arrays.stream(this.tokenizer.encode(run.toString(StandardCharsets.UTF_8))).forEach(tokens);
				run.reset();
			}
			if (i < symbols.length) {
				tokens.add(longestToken(symbols, i));
			}
		}
		return tokens.build().toArray();
	}

	/** Tokenizes any symbols quickly, taking the longest token each time. */
	int[] encodeGreedily(byte[] symbols) {
		IntStream.Builder tokens = IntStream.builder();
		for (int at = 0; at < symbols.length;) {
			int token = longestToken(symbols, at);
			tokens.add(token);
			at += symbols(token).length;
		}
		return tokens.build().toArray();
	}

	/** The longest token with which the symbols go on from {@code start}. */
	int longestToken(byte[] symbols, int start) {
		int longest = -1;
		int from = 0;
		int to = this.sortedTokens.length;
		for (int depth = 0; from < to && start + depth < symbols.length; depth++) {
			int symbol = symbols[start + depth] & 0xFF;
			from = Bytes.lowerBound(this.sortedSymbols, from, to, depth, symbol);
			to = Bytes.lowerBound(this.sortedSymbols, from, to, depth, symbol + 1);
			// Of equal tokens the last is taken, since byte fallbacks have the low ids.
			for (int i = from; i < to && this.sortedSymbols[i].length == depth + 1; i++) {
				longest = this.sortedTokens[i];
			}
		}
		if (longest < 0) {
			throw new IllegalStateException("No token spells the byte " + (symbols[start] & 0xFF));
		}
		return longest;
	}

	/** Removes the tokens that are the start of this one, but not all of it. */
	void removeShorter(int token, AllowedTokens allowed) {
		byte[] whole = symbols(token);
		int from = 0;
		int to = this.sortedTokens.length;
		for (int depth = 0; depth < whole.length - 1; depth++) {
			from = Bytes.lowerBound(this.sortedSymbols, from, to, depth, whole[depth] & 0xFF);
			to = Bytes.lowerBound(this.sortedSymbols, from, to, depth, (whole[depth] & 0xFF) + 1);
			for (int i = from; this.sortedSymbols[i].length == depth + 1; i++) {
				allowed.remove(this.sortedTokens[i]);
			}
		}
	}

	/** Adds every token that the phase reads. Quick only where it reads few. */
	void addReadable(Phase phase, AllowedTokens allowed) {
		visit(phase, 0, this.sortedTokens.length, 0, (token) -> {
			allowed.add(token);
			return false;
		});
	}

	/** Whether a token starts with {@code prefix} and goes on as the phase allows. */
	boolean extendsInto(byte[] prefix, Phase phase) {
		int from = 0;
		int to = this.sortedTokens.length;
		for (int depth = 0; depth < prefix.length && from < to; depth++) {
			from = Bytes.lowerBound(this.sortedSymbols, from, to, depth, prefix[depth] & 0xFF);
			to = Bytes.lowerBound(this.sortedSymbols, from, to, depth, (prefix[depth] & 0xFF) + 1);
		}
		return visit(phase, from, to, prefix.length, (token) -> true);
	}

	/** Visits the readable tokens below a trie node, until the visitor returns true. */
	private boolean visit(Phase phase, int from, int to, int depth, IntPredicate visitor) {
		int child = Bytes.lowerBound(this.sortedSymbols, from, to, depth, 0);
		while (child < to) {
			byte symbol = this.sortedSymbols[child][depth];
			int end = Bytes.lowerBound(this.sortedSymbols, child, to, depth, (symbol & 0xFF) + 1);
			Phase next = phase.copy().read(symbol, Output.NOWHERE);
			if (next != null) {
				for (int i = child; i < end && this.sortedSymbols[i].length == depth + 1; i++) {
					if (visitor.test(this.sortedTokens[i])) {
						return true;
					}
				}
				if (visit(next, child, end, depth + 1, visitor)) {
					return true;
				}
			}
			child = end;
		}
		return false;
	}

	private record Marker(String spelling, int token) {
	}

}

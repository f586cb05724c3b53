package dev.formwork.constraint.symbols;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.Vocabulary;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Spells every token as <em>symbols</em>, so that one byte-level automaton can follow a
 * whole reply. A text token's symbols are its bytes. A marker, such as {@code </think>},
 * and the end of the sequence are each one byte that UTF-8 never uses, so no text can
 * pass for them. Other control tokens have no symbols, and are never allowed.
 * <p>
 * Text tokens are looked up in the vocabulary's trie. The markers are few, and one symbol
 * long, so they are kept in a list beside it.
 */
@Internal
public final class Lexicon {

	public static final byte END = (byte) 0xFF;

	private static final int FIRST_MARKER = 0xF5;

	private final Tokenizer tokenizer;

	private final List<Marker> markers = new ArrayList<>();

	private final byte[][] symbols;

	private final int[] endTokens;

	/** Shared with the matchers. Only its tokens that are in {@link #text} count here. */
	private final TokenNode trie;

	/** The tokens of the markers and of the end, ascending. */
	private final int[] markerAndEndTokens;

	private final AllowedTokens spelled;

	private final AllowedTokens text;

	private final AllowedTokens verbatim;

	private final int[] notVerbatim;

	private final int[] pastBrace;

	private final int[] startingWithQuote;

	/**
	 * Spells out a vocabulary.
	 * @param trie the trie of the tokenizer's vocabulary
	 * @param markerSpellings the markers of the model's formats; those that are not a
	 * token of their own stay text
	 * @param delimiters the characters that may end a key or a string in the model's
	 * calls
	 */
	public Lexicon(Tokenizer tokenizer, TokenNode trie, List<String> markerSpellings, String delimiters) {
		this.tokenizer = tokenizer;
		this.trie = trie;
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
		this.markerAndEndTokens = tokens((token) -> isMarker(symbols(token)[0])).toArray();
		this.spelled = new AllowedTokens(this.symbols.length);
		tokens((token) -> true).forEach(this.spelled::add);
		this.text = new AllowedTokens(this.symbols.length);
		tokens((token) -> !isMarker(symbols(token)[0])).forEach(this.text::add);
		this.verbatim = new AllowedTokens(this.symbols.length);
		tokens((token) -> !anyByte(symbols(token),
				(symbol) -> dependsOnNotation(symbol) || delimiters.indexOf(symbol) >= 0))
			.forEach(this.verbatim::add);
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
	public static boolean isMarker(int symbol) {
		return (symbol & 0xFF) >= FIRST_MARKER;
	}

	public int size() {
		return this.symbols.length;
	}

	/** Shared, and not to be changed. */
	public byte[] symbols(int token) {
		return (token < this.symbols.length) ? this.symbols[token] : Bytes.NONE;
	}

	/** Spells a piece of a format, in which a marker's spelling means the marker. */
	public byte[] spell(String format) {
		for (Marker marker : this.markers) {
			int at = format.indexOf(marker.spelling());
			if (at >= 0) {
				return Bytes.concat(spell(format.substring(0, at)), symbols(marker.token()),
						spell(format.substring(at + marker.spelling().length())));
			}
		}
		return format.getBytes(StandardCharsets.UTF_8);
	}

	/** The symbols of the markers whose tokens also have a text. */
	public byte[] markersWithText() {
		return Bytes.concat(this.markers.stream()
			.map(Marker::token)
			.filter(vocabulary()::isText)
			.map(this::symbols)
			.toArray(byte[][]::new));
	}

	/** The token of a marker other than {@link #END}. */
	public int markerToken(byte symbol) {
		return this.markers.get((symbol & 0xFF) - FIRST_MARKER).token();
	}

	public int[] endTokens() {
		return this.endTokens;
	}

	public Vocabulary vocabulary() {
		return this.tokenizer.vocabulary();
	}

	public boolean startsWith(int token, byte symbol) {
		return symbols(token).length > 0 && symbols(token)[0] == symbol;
	}

	/** Every token that has symbols. */
	public AllowedTokens spelled() {
		return this.spelled;
	}

	/** Every token that is neither a marker nor an end. */
	public AllowedTokens text() {
		return this.text;
	}

	/**
	 * The tokens that mean the same inside a string in JSON and in the model's notation.
	 */
	public AllowedTokens verbatim() {
		return this.verbatim;
	}

	public int[] notVerbatim() {
		return this.notVerbatim;
	}

	/** The tokens that go on after a closing brace. */
	public int[] pastBrace() {
		return this.pastBrace;
	}

	public int[] startingWithQuote() {
		return this.startingWithQuote;
	}

	/** Tokenizes as the model would have. The text must be whole characters. */
	public int[] encode(byte[] symbols) {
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
	public int[] encodeGreedily(byte[] symbols) {
		IntStream.Builder tokens = IntStream.builder();
		for (int at = 0; at < symbols.length;) {
			int token = longestToken(symbols, at);
			tokens.add(token);
			at += symbols(token).length;
		}
		return tokens.build().toArray();
	}

	/**
	 * The longest token with which the symbols go on from {@code start}. Of equal tokens
	 * the last is taken, since byte fallbacks have the low ids.
	 */
	public int longestToken(byte[] symbols, int start) {
		int longest = -1;
		for (int token : this.markerAndEndTokens) {
			longest = startsWith(token, symbols[start]) ? token : longest;
		}
		TokenNode node = this.trie;
		for (int at = start; at < symbols.length && (node = node.child(symbols[at] & 0xFF)) != null; at++) {
			for (int i = node.from; i < node.ownEnd; i++) {
				longest = this.text.contains(node.ids[i]) ? node.ids[i] : longest;
			}
		}
		if (longest < 0) {
			throw new IllegalStateException("No token spells the byte " + (symbols[start] & 0xFF));
		}
		return longest;
	}

	/** Removes the tokens that are the start of this one, but not all of it. */
	public void removeShorter(int token, AllowedTokens allowed) {
		byte[] whole = symbols(token);
		TokenNode node = this.trie;
		for (int at = 0; at < whole.length - 1 && (node = node.child(whole[at] & 0xFF)) != null; at++) {
			for (int i = node.from; i < node.ownEnd; i++) {
				if (this.text.contains(node.ids[i])) {
					allowed.remove(node.ids[i]);
				}
			}
		}
	}

	/** The node of the trie that these symbols lead to, if a token begins with them. */
	public @Nullable TokenNode nodeAt(byte[] prefix) {
		TokenNode node = this.trie;
		for (int at = 0; at < prefix.length && node != null; at++) {
			node = node.child(prefix[at] & 0xFF);
		}
		return node;
	}

	public int[] markerAndEndTokens() {
		return this.markerAndEndTokens;
	}

	private record Marker(String spelling, int token) {
	}

}

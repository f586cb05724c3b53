package dev.formwork.constraint.reply;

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

	static final byte END = (byte) 0xFF;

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
	 */
	public Lexicon(Tokenizer tokenizer, TokenNode trie, List<String> markerSpellings) {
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

	/**
	 * The longest token with which the symbols go on from {@code start}. Of equal tokens
	 * the last is taken, since byte fallbacks have the low ids.
	 */
	int longestToken(byte[] symbols, int start) {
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
	void removeShorter(int token, AllowedTokens allowed) {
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

	/** Adds every token that the phase reads. Quick only where it reads few. */
	void addReadable(Phase phase, AllowedTokens allowed) {
		visitReadable(Bytes.NONE, phase, (token) -> {
			allowed.add(token);
			return false;
		});
	}

	/** Whether a token starts with {@code prefix} and goes on as the phase allows. */
	boolean extendsInto(byte[] prefix, Phase phase) {
		return visitReadable(prefix, phase, (token) -> true);
	}

	/**
	 * Visits the tokens that are longer than the prefix and whose rest the phase reads,
	 * until the visitor returns true.
	 */
	private boolean visitReadable(byte[] prefix, Phase phase, IntPredicate visitor) {
		TokenNode node = this.trie;
		for (int at = 0; at < prefix.length && node != null; at++) {
			node = node.child(prefix[at] & 0xFF);
		}
		if (node != null && visitBelow(node, phase, visitor)) {
			return true;
		}
		for (int i = 0; prefix.length == 0 && i < this.markerAndEndTokens.length; i++) {
			int token = this.markerAndEndTokens[i];
			if (phase.copy().read(symbols(token)[0], Output.NOWHERE) != null && visitor.test(token)) {
				return true;
			}
		}
		return false;
	}

	private boolean visitBelow(TokenNode node, Phase phase, IntPredicate visitor) {
		TokenNode.Edges edges = node.edges();
		for (int edge = 0; edge < edges.labels.length && !isMarker(edges.labels[edge]); edge++) {
			Phase next = phase.copy().read((byte) edges.labels[edge], Output.NOWHERE);
			if (next == null) {
				continue;
			}
			TokenNode child = edges.children[edge];
			for (int i = child.from; i < child.ownEnd; i++) {
				if (this.text.contains(child.ids[i]) && visitor.test(child.ids[i])) {
					return true;
				}
			}
			if (visitBelow(child, next, visitor)) {
				return true;
			}
		}
		return false;
	}

	private record Marker(String spelling, int token) {
	}

}

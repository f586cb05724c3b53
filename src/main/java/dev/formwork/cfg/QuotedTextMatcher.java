package dev.formwork.cfg;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.grammar.Ending;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.OpenContainer;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.grammar.TokenMask;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import dev.formwork.trie.TokenBits;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * Follows a JSON object whose one member is a string, and holds the text in that string
 * to a context-free grammar. That is how a model writes the input of a custom tool. The
 * schema's matcher sees an empty string, and the grammar's sees the text without its
 * escapes.
 * <p>
 * Only ASCII may be escaped, which is enough for any text, and keeps every escape that
 * has begun possible to finish.
 */
@Internal
public final class QuotedTextMatcher implements Matcher {

	/** An ending is not worked out beyond this length. */
	private static final int LONGEST_ENDING = 1 << 16;

	private static final String SHORT_ESCAPES = "\"\\/bfnrt";

	private static final String ESCAPED = "\"\\/\b\f\n\r\t";

	private static final int LONG_ESCAPE = "\\u0000".length();

	private final TokenIndex index;

	private Matcher json;

	private CfgMatcher text;

	private Part part;

	/** The escape that has begun, from its backslash on; or empty. */
	private String escape;

	/**
	 * @param json at the start of such an object
	 */
	public QuotedTextMatcher(Matcher json, CfgMatcher text) {
		this(json, text, Part.KEY, "");
	}

	private QuotedTextMatcher(Matcher json, CfgMatcher text, Part part, String escape) {
		this.index = text.grammar().index();
		this.json = json;
		this.text = text;
		this.part = part;
		this.escape = escape;
	}

	/** The text's own matcher, as it stands. */
	public CfgMatcher text() {
		return this.text.copy();
	}

	@Override
	public boolean isInGrammarText() {
		return this.part == Part.TEXT;
	}

	@Override
	public boolean advance(int token) {
		return this.index.vocabulary().isText(token) && advance(this.index.vocabulary().bytes(token));
	}

	@Override
	public boolean advance(byte[] bytes) {
		QuotedTextMatcher next = copy();
		for (byte b : bytes) {
			if (!next.step(b & 0xFF)) {
				return false;
			}
		}
		this.json = next.json;
		this.text = next.text;
		this.part = next.part;
		this.escape = next.escape;
		return true;
	}

	/** Leaves this matcher useless if it returns false. */
	private boolean step(int b) {
		if (this.part != Part.TEXT) {
			this.part = (this.part == Part.KEY && b == ':') ? Part.BEFORE_TEXT
					: (this.part == Part.BEFORE_TEXT && b == '"') ? Part.TEXT : this.part;
			return this.json.advance(Bytes.of(b));
		}
		if (this.escape.isEmpty() && b == '"') {
			this.part = Part.AFTER_TEXT;
			return this.text.canEnd() && this.json.advance(Bytes.of(b));
		}
		if (this.escape.isEmpty() && b != '\\') {
			return b >= ' ' && this.text.advance(Bytes.of(b));
		}
		this.escape += (char) b;
		int shortEscape = (this.escape.length() == 2) ? SHORT_ESCAPES.indexOf(b) : -1;
		int escaped = (shortEscape >= 0) ? ESCAPED.charAt(shortEscape) : completions().findFirst().orElse(-1);
		if (shortEscape >= 0 || this.escape.length() == LONG_ESCAPE) {
			this.escape = "";
			return escaped >= 0 && this.text.advance(Bytes.of(escaped));
		}
		return escaped >= 0;
	}

	/**
	 * The characters that the open escape can still become, and that the text may go on
	 * with.
	 */
	private IntStream completions() {
		return IntStream.range(0, 0x80)
			.filter((c) -> longEscape(c).regionMatches(0, this.escape, 0, Math.min(2, this.escape.length()))
					&& longEscape(c).regionMatches(true, 0, this.escape, 0, this.escape.length()) && takes(c));
	}

	private boolean takes(int c) {
		return this.text.copy().advance(Bytes.of(c));
	}

	private static String longEscape(int c) {
		return "\\u00" + HexFormat.of().toHexDigits((byte) c);
	}

	private static boolean needsEscape(int b) {
		return b < ' ' || b == '"' || b == '\\';
	}

	private static void writeEscaped(byte[] text, ByteArrayOutputStream json) {
		for (byte b : text) {
			int c = b & 0xFF;
			if (needsEscape(c)) {
				int letter = ESCAPED.indexOf(c);
				json.writeBytes(((letter >= 0) ? "\\" + SHORT_ESCAPES.charAt(letter) : longEscape(c))
					.getBytes(StandardCharsets.US_ASCII));
			}
			else {
				json.write(c);
			}
		}
	}

	@Override
	public TokenMask mask() {
		long[] words = new long[this.index.maskWords()];
		fillMask(words);
		return new TokenMask(words);
	}

	/**
	 * Most tokens mean the same in a string as outside one, so the grammar's own mask
	 * answers for those.
	 */
	@Override
	public void fillMask(long[] words) {
		boolean plain = this.part == Part.TEXT && this.escape.isEmpty();
		Arrays.fill(words, 0);
		if (plain) {
			long[] unescaped = new long[this.index.maskWords()];
			this.text.fillMask(unescaped);
			PlainTokens.of(this.index).tokens().addTo(words, unescaped);
		}
		addTokensBelow(this.index.trie(), plain, words);
		if (canEnd()) {
			Arrays.stream(this.index.vocabulary().endTokens()).forEach((token) -> TokenBits.add(words, token));
		}
	}

	/**
	 * @param plain whether the tokens with no quote and no backslash are in the mask
	 * already
	 */
	private void addTokensBelow(TokenNode node, boolean plain, long[] words) {
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			TokenNode child = edges.children[i];
			QuotedTextMatcher next = (!plain || child.mayContain('"') || child.mayContain('\\')) ? copy() : null;
			if (next != null && next.step(edges.labels[i])) {
				child.addOwnTo(words);
				next.addTokensBelow(child, plain && !needsEscape(edges.labels[i]), words);
			}
		}
	}

	/**
	 * In the text, only a token that begins with the backslash is dropped. That is the
	 * one a model falls back on.
	 */
	@Override
	public void dropNeedlessEscapes(long[] words) {
		TokenNode escapes = this.index.trie().child('\\');
		if (this.part != Part.TEXT) {
			this.json.dropNeedlessEscapes(words);
		}
		else if (escapes != null && this.escape.isEmpty()
				&& IntStream.rangeClosed(0, '\\').noneMatch((c) -> needsEscape(c) && takes(c))) {
			escapes.forEachToken((token) -> TokenBits.remove(words, token));
		}
	}

	@Override
	public boolean canEnd() {
		return this.json.canEnd();
	}

	@Override
	public boolean isFinished() {
		return this.json.isFinished();
	}

	@Override
	public byte[] forcedBytes() {
		if (this.part != Part.TEXT) {
			return this.json.forcedBytes();
		}
		ByteArrayOutputStream forced = new ByteArrayOutputStream();
		if (this.escape.isEmpty()) {
			writeEscaped(this.text.forcedBytes(), forced);
			forced.writeBytes(this.text.isFinished() ? Bytes.of('"') : Bytes.NONE);
		}
		return forced.toByteArray();
	}

	@Override
	public int endingLength() {
		return (this.part != Part.AFTER_TEXT && this.text.endingLength() > LONGEST_ENDING) ? Integer.MAX_VALUE
				: ending().bytes().length;
	}

	/**
	 * A text that has not begun is one placeholder. In one that has, only what the
	 * grammar leaves open is.
	 */
	@Override
	public Ending ending() {
		Ending around = this.json.ending();
		if (this.part == Part.AFTER_TEXT) {
			return around;
		}
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		List<Ending.Placeholder> placeholders = new ArrayList<>();
		int resume = 0;
		if (this.part != Part.TEXT) {
			Ending.Placeholder empty = around.placeholders().getFirst();
			resume = empty.start() + 1;
			bytes.write(around.bytes(), 0, resume);
			writeEscaped(this.text.ending().bytes(), bytes);
			placeholders.add(new Ending.Placeholder(empty.pointer(), empty.start(), bytes.size() + 1, false));
		}
		else {
			for (Derivation.Part part : finishEscape(bytes).ending().parts()) {
				int start = bytes.size();
				writeEscaped(part.bytes(), bytes);
				if (part.madeUp()) {
					placeholders.add(new Ending.Placeholder(pointer(), start, bytes.size(), true));
				}
			}
		}
		bytes.write(around.bytes(), resume, around.bytes().length - resume);
		return new Ending(bytes.toByteArray(), placeholders);
	}

	/**
	 * Writes the rest of the open escape, as the character that is nearest to the end,
	 * and returns the text after it.
	 */
	private CfgMatcher finishEscape(ByteArrayOutputStream bytes) {
		if (this.escape.isEmpty()) {
			return this.text;
		}
		int nearest = completions().boxed()
			.min(Comparator.comparingInt((Integer c) -> after(c).endingLength())
				.thenComparing((c) -> ESCAPED.indexOf(c) < 0))
			.orElseThrow();
		int letter = (this.escape.length() == 1) ? ESCAPED.indexOf(nearest) : -1;
		String rest = (letter >= 0) ? SHORT_ESCAPES.substring(letter, letter + 1)
				: longEscape(nearest).substring(this.escape.length());
		bytes.writeBytes(rest.getBytes(StandardCharsets.US_ASCII));
		return after(nearest);
	}

	private CfgMatcher after(int c) {
		CfgMatcher next = this.text.copy();
		next.advance(Bytes.of(c));
		return next;
	}

	@Override
	public @Nullable Cap reachedCap() {
		return this.json.reachedCap();
	}

	@Override
	public String pointer() {
		return this.json.pointer();
	}

	@Override
	public List<OpenContainer> openContainers() {
		return this.json.openContainers();
	}

	@Override
	public List<String> schemaPointers() {
		return (this.part == Part.TEXT) ? List.of() : this.json.schemaPointers();
	}

	@Override
	public String expected() {
		return (this.part != Part.TEXT) ? this.json.expected()
				: this.escape.isEmpty() ? this.text.expected() : "the rest of an escape";
	}

	@Override
	public QuotedTextMatcher copy() {
		return new QuotedTextMatcher(this.json.copy(), this.text.copy(), this.part, this.escape);
	}

	private enum Part {

		KEY, BEFORE_TEXT, TEXT, AFTER_TEXT

	}

	/** The text tokens that have no byte which a string must escape. */
	private record PlainTokens(TokenSet tokens) implements TokenIndex.CachedPart {

		static PlainTokens of(TokenIndex index) {
			return index.cached(PlainTokens.class, PlainTokens.class, () -> {
				long[] words = new long[index.maskWords()];
				index.trie().forEachToken((token) -> {
					if (new String(index.vocabulary().bytes(token), StandardCharsets.ISO_8859_1).chars()
						.noneMatch(QuotedTextMatcher::needsEscape)) {
						TokenBits.add(words, token);
					}
				});
				return new PlainTokens(TokenSet.of(words));
			});
		}

		@Override
		public int sizeInBytes() {
			return this.tokens.sizeInBytes();
		}

	}

}

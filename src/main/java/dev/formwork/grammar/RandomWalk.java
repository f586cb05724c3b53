package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

import dev.formwork.trie.TokenNode;

/**
 * Writes a random document of a grammar by drawing each token from the mask, with no
 * model.
 */
public final class RandomWalk {

	/**
	 * How often the next character is taken from the shortest ending. Strings would
	 * rarely end otherwise.
	 */
	private static final double ENDING_PROBABILITY = 0.15;

	/** How often to draw again for a token that is readable, or longer than a byte. */
	private static final int DRAWS = 12;

	/** After the free tokens, so many more values are drawn, each of a few tokens. */
	private static final int MOST_DRAWN_VALUES = 200;

	private static final int TOKENS_PER_VALUE = 4;

	private static final int LONGEST_VARIED_ENDING = 8192;

	private final TokenIndex index;

	private final Matcher matcher;

	private final RandomGenerator random;

	private final Runnable eachToken;

	private final ByteArrayOutputStream text = new ByteArrayOutputStream();

	private RandomWalk(Grammar grammar, RandomGenerator random, Runnable eachToken) {
		this.eachToken = eachToken;
		this.index = grammar.index();
		this.matcher = grammar.newMatcher();
		this.random = random;
	}

	/**
	 * A random document of the grammar.
	 * @param freeTokens after so many, the walk adds nothing to the shortest ending but
	 * short values
	 * @param eachToken runs before each token is taken, and may throw to stop the walk
	 */
	public static String sample(Grammar grammar, RandomGenerator random, int freeTokens, Runnable eachToken) {
		RandomWalk walk = new RandomWalk(grammar, random, eachToken);
		boolean goesOn = true;
		for (int step = 0; step < freeTokens && goesOn; step++) {
			goesOn = !walk.matcher.isFinished() && walk.takeRandomToken();
		}
		for (int value = 0; goesOn && value < MOST_DRAWN_VALUES; value++) {
			goesOn = walk.drawNextValue();
		}
		walk.follow(walk.matcher.ending().bytes());
		if (!walk.matcher.canEnd()) {
			throw new IllegalStateException("The shortest ending left the document open");
		}
		return walk.text.toString(StandardCharsets.UTF_8);
	}

	/**
	 * Follows the shortest ending to the next value that it would make up, and draws that
	 * value's first tokens, so that samples differ to their ends. Returns false if there
	 * is no such value.
	 */
	private boolean drawNextValue() {
		Ending ending = (matcher.endingLength() <= LONGEST_VARIED_ENDING) ? matcher.ending() : null;
		Ending.Placeholder value = (ending == null) ? null
				: ending.placeholders().stream().filter((one) -> !one.begun()).findFirst().orElse(null);
		if (ending == null || value == null) {
			return false;
		}
		// A container stays empty, since what it might hold would lengthen the ending.
		byte first = ending.bytes()[value.start()];
		boolean container = first == '[' || first == '{';
		follow(Arrays.copyOf(ending.bytes(), container ? value.end() : value.start() + ((first == '"') ? 1 : 0)));
		for (int i = 0; !container && i < TOKENS_PER_VALUE && !matcher.isFinished()
				&& (i == 0 || matcher.pointer().equals(value.pointer())); i++) {
			if (!takeRandomToken()) {
				return false;
			}
		}
		return true;
	}

	/** Returns false if the document ends here instead. */
	private boolean takeRandomToken() {
		if (random.nextDouble() < ENDING_PROBABILITY) {
			byte[] ending = matcher.ending().bytes();
			follow(Arrays.copyOf(ending, firstCharacterLength(ending)));
			return ending.length > 0;
		}
		TokenMask mask = matcher.mask();
		int token = draw(mask);
		for (int i = 1; i < DRAWS && !isReadable(index.vocabulary.bytes(token)); i++) {
			token = draw(mask);
		}
		return take(token) > 0;
	}

	/**
	 * Draws a first byte, then a token that starts with it, so that the one token for
	 * "true" has a chance against the thousand for numbers.
	 */
	private int draw(TokenMask mask) {
		// If a token is allowed, so is the one-byte token for its first byte.
		List<TokenNode> subtrees = Arrays.stream(index.root.edges().children)
			.filter((subtree) -> subtree.hasOwnTokens() && mask.allows(subtree.ids[subtree.from]))
			.toList();
		if (subtrees.isEmpty()) {
			throw new IllegalStateException("A mask allows no text, though the document is open");
		}
		TokenNode subtree = subtrees.get(random.nextInt(subtrees.size()));
		int token = subtree.ids[subtree.from];
		for (int i = 0; i < DRAWS && token == subtree.ids[subtree.from]; i++) {
			int longer = subtree.ids[subtree.from + random.nextInt(subtree.size)];
			token = mask.allows(longer) ? longer : token;
		}
		return token;
	}

	private static boolean isReadable(byte[] bytes) {
		for (byte b : bytes) {
			if (b < ' ' || b == '\\' || b == 0x7F) {
				return false;
			}
		}
		return bytes.length < 2 || bytes[1] != ' ';
	}

	/**
	 * In bytes, counting an escape whole. Random tokens would finish half an escape as
	 * some obscure character.
	 */
	private static int firstCharacterLength(byte[] bytes) {
		int length = 0;
		int partial = JsonChars.READY;
		while (length < bytes.length && (length == 0 || partial > Character.MAX_CODE_POINT)) {
			partial = JsonChars.step(partial, bytes[length++] & 0xFF);
		}
		return length;
	}

	private void follow(byte[] bytes) {
		for (int offset = 0; offset < bytes.length;) {
			offset += take(longestToken(bytes, offset));
		}
	}

	private int longestToken(byte[] bytes, int offset) {
		int token = -1;
		TokenNode node = index.root;
		for (int i = offset; i < bytes.length && (node = node.child(bytes[i] & 0xFF)) != null; i++) {
			token = node.hasOwnTokens() ? node.ids[node.from] : token;
		}
		if (token < 0 || !matcher.mask().allows(token)) {
			throw new IllegalStateException("The mask refuses the shortest ending");
		}
		return token;
	}

	/** Returns the token's length. */
	private int take(int token) {
		eachToken.run();
		if (!matcher.advance(token)) {
			throw new IllegalStateException("The matcher refuses a token of its mask");
		}
		text.writeBytes(index.vocabulary.bytes(token));
		return index.vocabulary.bytes(token).length;
	}

}

package dev.formwork.constraint;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.RandomWalk;
import dev.formwork.schema.SchemaException;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;

/**
 * Tries texts and draws samples through a grammar's token masks. Generation starts from
 * the same masks, and narrows them further.
 */
public final class SchemaChecker {

	/** The tokens of a sample that are drawn freely; the shortest ending follows them. */
	private static final int FREE_TOKENS = 100;

	private static final int MAX_SAMPLED_BYTES = 16 << 20;

	private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

	private static final int MASKS_BETWEEN_PAUSES = 64;

	private final Grammar grammar;

	private final Tokenizer tokenizer;

	private final long[] mask;

	private final long started = System.nanoTime();

	private int masks;

	private SchemaChecker(Grammar grammar, Tokenizer tokenizer) {
		this.grammar = grammar;
		this.tokenizer = tokenizer;
		this.mask = new long[(tokenizer.vocabulary().size() + 63) / 64];
	}

	/**
	 * Tries the texts, then draws the samples.
	 * @param tokenizer of the vocabulary that the grammar was compiled for
	 * @throws SchemaException if it all takes too long
	 */
	public static SchemaCheck check(Grammar grammar, Tokenizer tokenizer, List<String> texts, int samples, long seed) {
		return check(grammar, tokenizer, texts, samples, seed, (_) -> {
		});
	}

	/**
	 * As {@link #check(Grammar, Tokenizer, List, int, long)}.
	 * @param onSample hears the length of each sample, which can be megabytes
	 */
	public static SchemaCheck check(Grammar grammar, Tokenizer tokenizer, List<String> texts, int samples, long seed,
			IntConsumer onSample) {
		return check(grammar, tokenizer, texts, samples, seed, onSample, (_, result) -> result);
	}

	/**
	 * As {@link #check(Grammar, Tokenizer, List, int, long, IntConsumer)}.
	 * @param completion adds to each text's result, within the check's time limit
	 */
	@Internal
	public static SchemaCheck check(Grammar grammar, Tokenizer tokenizer, List<String> texts, int samples, long seed,
			IntConsumer onSample, BiFunction<String, SchemaCheck.Result, SchemaCheck.Result> completion) {
		SchemaChecker checker = new SchemaChecker(grammar, tokenizer);
		List<SchemaCheck.Result> results = texts.stream()
			.map((text) -> completion.apply(text, checker.tryText(text)))
			.toList();
		SplittableRandom random = new SplittableRandom(seed);
		List<String> drawn = new ArrayList<>();
		for (long length = 0; drawn.size() < samples;) {
			drawn.add(RandomWalk.sample(grammar, random.split(), FREE_TOKENS, checker::pause));
			length += drawn.getLast().getBytes(StandardCharsets.UTF_8).length;
			// Counting the samples still to come refuses a request before it is slow.
			if (length + (samples - drawn.size()) * grammar.leastDocumentBytes() > MAX_SAMPLED_BYTES) {
				throw new SchemaException(SchemaException.Kind.TOO_COMPLEX, "", "",
						"so many samples of it have more than " + MAX_SAMPLED_BYTES + " bytes; ask for fewer");
			}
			onSample.accept(drawn.getLast().length());
		}
		return new SchemaCheck(grammar.relaxed(), results, drawn);
	}

	private SchemaCheck.Result tryText(String text) {
		Matcher matcher = this.grammar.newMatcher();
		int offset = 0;
		for (int token : tokensOf(text)) {
			byte[] bytes = this.tokenizer.vocabulary().bytes(token);
			if (!allows(matcher, token) || !matcher.advance(token)) {
				for (int i = 0; i < bytes.length - 1 && matcher.advance(new byte[] { bytes[i] }); i++) {
					offset++;
				}
				return rejection(text, offset, matcher);
			}
			offset += bytes.length;
		}
		boolean whole = offset == text.getBytes(StandardCharsets.UTF_8).length
				&& Arrays.stream(this.tokenizer.vocabulary().endTokens()).anyMatch((end) -> allows(matcher, end));
		return whole ? SchemaCheck.Result.ACCEPTED : rejection(text, offset, matcher);
	}

	/** Stops before a lone surrogate, or a character that the vocabulary cannot spell. */
	private int[] tokensOf(String text) {
		int[] tokens = StandardCharsets.UTF_8.newEncoder().canEncode(text) ? encodeIfPossible(text) : new int[0];
		return (tokens.length > 0) ? tokens
				: text.codePoints()
					.takeWhile((c) -> Character.getType(c) != Character.SURROGATE)
					.mapToObj((c) -> encodeIfPossible(Character.toString(c)))
					.takeWhile((spelling) -> spelling.length > 0)
					.flatMapToInt(IntStream::of)
					.toArray();
	}

	private int[] encodeIfPossible(String text) {
		pause();
		try {
			return this.tokenizer.encode(text);
		}
		catch (IllegalArgumentException aByteHasNoToken) {
			return new int[0];
		}
	}

	private boolean allows(Matcher matcher, int token) {
		pause();
		matcher.fillMask(this.mask);
		return (this.mask[token >>> 6] & (1L << token)) != 0;
	}

	/**
	 * A virtual thread keeps its carrier until it yields, and streams need carriers too.
	 */
	@SuppressWarnings("ThreadPriorityCheck")
	private void pause() {
		if (++this.masks % MASKS_BETWEEN_PAUSES == 0) {
			Thread.yield();
		}
		if (System.nanoTime() - this.started > TIME_LIMIT.toNanos()) {
			throw new SchemaException(SchemaException.Kind.TOO_COMPLEX, "", "",
					"so many texts and samples take more than " + TIME_LIMIT.toSeconds() + " s with it; send fewer");
		}
	}

	private static SchemaCheck.Result rejection(String text, int byteOffset, Matcher matcher) {
		byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
		int characters = 0;
		for (int i = 1; i <= byteOffset; i++) {
			characters += (i == bytes.length || (bytes[i] & 0xC0) != 0x80) ? 1 : 0;
		}
		return new SchemaCheck.Result(false, characters, matcher.pointer(), matcher.expected());
	}

}

package dev.formwork.constraint.check;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;

import dev.formwork.cfg.CfgMatcher;
import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.Constraints;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.constraint.ModelDialect;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.SchemaCheck;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import dev.formwork.text.Vocabulary;
import tools.jackson.databind.node.StringNode;

/**
 * Tries texts and draws samples through a context-free grammar. For use by one request.
 */
@Internal
public final class GrammarReview {

	private static final int MOST_SAMPLED_BYTES = 16 << 20;

	private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

	private static final int STEPS_BETWEEN_PAUSES = 256;

	private final ContextFreeGrammar grammar;

	private final Vocabulary vocabulary;

	private final long started = System.nanoTime();

	private int steps;

	private GrammarReview(ContextFreeGrammar grammar, Vocabulary vocabulary) {
		this.grammar = grammar;
		this.vocabulary = vocabulary;
	}

	/**
	 * Compiles a grammar as a chat request's would be.
	 * @throws GrammarException if it is refused
	 */
	public static GrammarReview of(GrammarSource source, Constraints constraints, GrammarCache grammars,
			ModelDialect dialect) {
		CompiledSchema compiled = grammars.get(OutputSpec.Answer.inGrammar(source, "grammar").schema().json(), source,
				constraints.grammar(), constraints.repairMode(false), dialect);
		return new GrammarReview(Objects.requireNonNull(compiled.cached().contextFree()),
				dialect.lexicon().vocabulary());
	}

	/**
	 * Tries the texts, then draws the samples.
	 * @param onSample hears the length of each sample
	 * @throws GrammarException if it all takes too long
	 */
	public SchemaCheck check(List<String> texts, int samples, long seed, IntConsumer onSample) {
		List<SchemaCheck.Result> results = texts.stream().map(this::tryText).toList();
		SplittableRandom random = new SplittableRandom(seed);
		List<String> drawn = new ArrayList<>();
		for (long length = 0; drawn.size() < samples; length += drawn.getLast().length()) {
			if (length
					+ (long) (samples - drawn.size()) * this.grammar.newMatcher().endingLength() > MOST_SAMPLED_BYTES) {
				throw new GrammarException(GrammarException.Kind.TOO_COMPLEX,
						"so many samples of it have more than " + MOST_SAMPLED_BYTES + " bytes; ask for fewer");
			}
			pause();
			drawn.add(new String(this.grammar.sample(random.split()).bytes(), StandardCharsets.UTF_8));
			onSample.accept(drawn.getLast().length());
		}
		return new SchemaCheck(List.of(), results, drawn, notesOn(this.grammar));
	}

	static List<SchemaCheck.Note> notesOn(ContextFreeGrammar grammar) {
		return grammar.unusedRules()
			.stream()
			.map((rule) -> new SchemaCheck.Note("",
					"Nothing uses the rule %s at %s".formatted(GrammarException.quote(rule), grammar.placeOf(rule))))
			.toList();
	}

	/** Where the text spells a token that the grammar names, it stands for that token. */
	private SchemaCheck.Result tryText(String text) {
		CfgMatcher matcher = this.grammar.newMatcher();
		int[] characters = text.codePoints().takeWhile((c) -> Character.getType(c) != Character.SURROGATE).toArray();
		byte[] bytes = new String(characters, 0, characters.length).getBytes(StandardCharsets.UTF_8);
		int at = 0;
		while (at < bytes.length) {
			pause();
			int token = this.grammar.namesTokens() ? this.grammar.namedTokenAt(bytes, at) : -1;
			int end = at + 1;
			while (end < bytes.length && Bytes.isContinuation(bytes[end])) {
				end++;
			}
			if (token >= 0 && matcher.advance(token)) {
				at += this.vocabulary.bytes(token).length;
			}
			else if (matcher.advance(Arrays.copyOfRange(bytes, at, end))
					|| advanceByTokens(matcher, Arrays.copyOfRange(bytes, at, end))) {
				at = end;
			}
			else {
				break;
			}
		}
		String taken = new String(bytes, 0, at, StandardCharsets.UTF_8);
		if (taken.length() == text.length() && matcher.canEnd()) {
			return new SchemaCheck.Result(true, null, null, null, true, null, null);
		}
		String found = (taken.length() == text.length()) ? "the text ends"
				: "it has " + StringNode.valueOf(Character.toString(text.codePointAt(taken.length())));
		return new SchemaCheck.Result(false, taken.codePointCount(0, taken.length()), null, matcher.expected(), false,
				matcher.openRules(1).getFirst(), "At %s, %s where the grammar expects %s"
					.formatted(GrammarException.place(text, taken.length()), found, matcher.expected()));
	}

	/** For a place where the grammar takes any token but some. */
	private boolean advanceByTokens(CfgMatcher matcher, byte[] character) {
		int[] tokens = this.grammar.namesTokens() ? this.grammar.spell(character) : new int[0];
		return tokens.length > 0 && Arrays.stream(tokens).allMatch(matcher::advance);
	}

	/**
	 * A virtual thread keeps its carrier until it yields, and streams need carriers too.
	 */
	@SuppressWarnings("ThreadPriorityCheck")
	private void pause() {
		if (++this.steps % STEPS_BETWEEN_PAUSES == 0) {
			Thread.yield();
		}
		if (System.nanoTime() - this.started > TIME_LIMIT.toNanos()) {
			throw new GrammarException(GrammarException.Kind.TOO_COMPLEX,
					"so many texts and samples take more than " + TIME_LIMIT.toSeconds() + " s with it; send fewer");
		}
	}

}

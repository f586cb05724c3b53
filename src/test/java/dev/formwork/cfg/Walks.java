package dev.formwork.cfg;

import java.nio.charset.StandardCharsets;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TestVocabularies;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.grammar.TokenMatcher;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.support.Bytes;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.Vocabulary;
import dev.formwork.trie.TokenBits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

/** Compiles grammars for a test vocabulary, and checks walks through their masks. */
final class Walks {

	private Walks() {
	}

	static ContextFreeGrammar compile(String text) {
		return compile(GrammarSource.detect(text), TestVocabularies.SMALL, SchemaLimits.DEFAULTS);
	}

	static ContextFreeGrammar compile(GrammarSource source, TokenIndex index, SchemaLimits limits) {
		return ContextFreeGrammar.compile(source, GrammarOptions.DEFAULTS, limits, new Tokenizer() {

			@Override
			public Vocabulary vocabulary() {
				return index.vocabulary();
			}

			@Override
			public int[] encode(String text) {
				throw new UnsupportedOperationException();
			}

			@Override
			public OptionalInt addedToken(String spelling) {
				return spelling.equals("<control>") ? OptionalInt.of(0) : OptionalInt.empty();
			}

		}, index);
	}

	/**
	 * The text tokens of a mask, which must equal a replay of each token, and agree with
	 * the forced bytes.
	 */
	static int[] checkedMask(Supplier<TokenMatcher> copies, TokenIndex index, String where) {
		TokenMatcher matcher = copies.get();
		Vocabulary vocabulary = index.vocabulary();
		long[] mask = new long[index.maskWords()];
		matcher.fillMask(mask);
		byte[] forced = matcher.forcedBytes();
		IntStream.Builder allowed = IntStream.builder();
		for (int token = 0; token < vocabulary.size(); token++) {
			boolean replayed = vocabulary.isEnd(token) ? matcher.canEnd() : copies.get().advance(token);
			byte[] bytes = vocabulary.bytes(token);
			if (TokenBits.contains(mask, token) != replayed) {
				fail("%s: the replay %s '%s', unlike the mask", where, replayed ? "takes" : "refuses",
						new String(bytes, StandardCharsets.UTF_8));
			}
			if (replayed && !vocabulary.isEnd(token)) {
				allowed.add(token);
				assertThat(Bytes.startsWith(bytes, forced) || Bytes.startsWith(forced, bytes)
						|| matcher instanceof QuotedTextMatcher)
					.as(where)
					.isTrue();
			}
		}
		int[] tokens = allowed.build().toArray();
		assertThat(tokens.length == 0).as("%s: is finished", where).isEqualTo(matcher.isFinished());
		return tokens;
	}

	/**
	 * Takes random tokens, with a {@link #checkedMask} before each.
	 * @param onText gets the text so far with its shortest ending, at each step
	 */
	static void walk(ContextFreeGrammar grammar, int steps, RandomGenerator random, Consumer<String> onText) {
		CfgMatcher matcher = grammar.newMatcher();
		byte[] text = Bytes.NONE;
		for (int step = 0; step < steps; step++) {
			String where = grammar.source().text() + "\nafter '" + new String(text, StandardCharsets.UTF_8) + "'";
			int[] tokens = checkedMask(matcher::copy, grammar.index(), where);
			assertThat(matcher.expected()).isNotBlank();
			matcher.openRules(4).forEach(grammar::definitionOf);
			if (matcher.endingLength() < 2000) {
				Derivation ending = matcher.ending();
				CfgMatcher ended = matcher.copy();
				for (Derivation.Part part : ending.parts()) {
					for (int token : (part.token() >= 0) ? new int[] { part.token() } : grammar.spell(part.bytes())) {
						assertThat(ended.advance(token)).as("%s: takes its ending", where).isTrue();
					}
				}
				assertThat(ended.canEnd()).as("%s: can end", where).isTrue();
				onText.accept(new String(Bytes.concat(text, ending.bytes()), StandardCharsets.UTF_8));
			}
			if (tokens.length == 0) {
				return;
			}
			int token = tokens[random.nextInt(tokens.length)];
			matcher.advance(token);
			text = Bytes.concat(text, grammar.index().vocabulary().bytes(token));
		}
	}

}

package dev.formwork.constraint.reply;

import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.support.Bytes;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.ScriptedModels.TOKENIZER;
import static dev.formwork.testing.ScriptedTokenizer.utf8;
import static org.assertj.core.api.Assertions.assertThat;

/** The vocabulary's trie has {@code </think>} as text, and the lexicon must not. */
class LexiconTest {

	private static final Lexicon LEXICON = new Lexicon(TOKENIZER, new TokenIndex(TOKENIZER.vocabulary()).trie(),
			List.of("</think>", "[ARGS]"), "");

	private static final Phase ANY_TEXT = Prose.text(LEXICON, Bytes.NONE);

	@Test
	void aMarkersTokenSpellsItsSymbolAndNotItsText() {
		assertThat(LEXICON.encodeGreedily(LEXICON.spell("name</think>[ARGS]"))).containsExactly(TOKENIZER.id("name"),
				TOKENIZER.id("</think>"), TOKENIZER.id("[ARGS]"));
		assertThat(LEXICON.longestToken(utf8("</think>"), 0)).isEqualTo(TOKENIZER.id("</"));
		assertThat(ReadableTokens.anyExtends(LEXICON, utf8("</think"), ANY_TEXT)).isFalse();
		assertThat(ReadableTokens.anyExtends(LEXICON, utf8("<think"), ANY_TEXT)).isTrue();
	}

	@Test
	void theEndIsAnEndTokenAndNotTheTokenOfItsByte() {
		assertThat(LEXICON.longestToken(Bytes.of(Lexicon.END), 0)).isEqualTo(TOKENIZER.id("<|eot_id|>"));
	}

	@Test
	void theReadableTokensAreThoseWhoseSymbolsThePhaseReads() {
		Phase reasoning = Prose.until(LEXICON, Channel.REASONING, LEXICON.spell("</think>"), () -> ANY_TEXT);
		for (Phase phase : List.of(ANY_TEXT, reasoning)) {
			AllowedTokens allowed = new AllowedTokens(LEXICON.size());
			ReadableTokens.addAll(LEXICON, phase, allowed);
			int[] replayed = IntStream.range(0, LEXICON.size())
				.filter((token) -> LEXICON.symbols(token).length > 0
						&& phase.copy().read(LEXICON.symbols(token), Output.NOWHERE) != null)
				.toArray();
			assertThat(IntStream.range(0, LEXICON.size()).filter(allowed::contains).toArray()).isNotEmpty()
				.containsExactly(replayed);
		}
	}

	@Test
	void onlyTheProperPrefixesOfATokenAreShorter() {
		AllowedTokens allowed = new AllowedTokens(LEXICON.size());
		allowed.setTo(LEXICON.text());
		LEXICON.removeShorter(TOKENIZER.id("\"}}"), allowed);
		assertThat(IntStream.range(0, LEXICON.size())
			.filter((token) -> LEXICON.text().contains(token) && !allowed.contains(token)))
			.containsExactly((int) '"', TOKENIZER.id("\"}"));
	}

}

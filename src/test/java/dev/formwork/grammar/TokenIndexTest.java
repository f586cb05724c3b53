package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.text.Vocabulary;
import dev.formwork.trie.TokenBits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class TokenIndexTest {

	/** Every byte, and every run of two or three digits, as Llama 3 has. */
	private final TokenIndex index = new TokenIndex(new Vocabulary(Stream
		.of(Stream.of(new byte[0]), IntStream.range(0, 256).mapToObj((value) -> new byte[] { (byte) value }),
				digits("%02d", 100), digits("%03d", 1000))
		.flatMap((tokens) -> tokens)
		.toArray(byte[][]::new), new int[] { 0 }));

	private static Stream<byte[]> digits(String format, int count) {
		return IntStream.range(0, count).mapToObj((value) -> format.formatted(value).getBytes(StandardCharsets.UTF_8));
	}

	@ParameterizedTest
	@ValueSource(strings = { "`type`: `integer`, `minimum`: 1, `maximum`: 65535",
			"`type`: `integer`, `minimum`: -4000, `exclusiveMaximum`: -250",
			"`type`: `integer`, `minimum`: 1900, `exclusiveMaximum`: 1999", "`type`: `integer`, `minimum`: 77777",
			"`type`: `integer`, `maximum`: 9999, `multipleOf`: 7", "`type`: `integer`", "`type`: `number`",
			"`type`: `number`, `minimum`: -90, `maximum`: 90", "`type`: `number`, `minimum`: 2.5, `maximum`: 7.125" })
	void skippingRunsOfDigitsEqualsTryingEachToken(String keywords) {
		Grammar grammar = compile("{" + keywords + "}");
		Random random = new Random(1);
		long[] mask = new long[this.index.maskWords()];
		for (int document = 0; document < 25; document++) {
			Matcher matcher = grammar.newMatcher();
			for (int step = 0; step < 45; step++) {
				matcher.fillMask(mask);
				int[] allowed = tokens().filter((token) -> matcher.copy().advance(token)).toArray();
				assertThat(tokens().filter((token) -> TokenBits.contains(mask, token)).toArray()).isEqualTo(allowed);
				// Short tokens are preferred, to meet every length of prefix.
				int[] next = IntStream.of(allowed).filter((token) -> token > ' ' + 1).toArray();
				if (next.length == 0) {
					break;
				}
				matcher.advance(next[random.nextInt(random.nextBoolean() ? Math.min(12, next.length) : next.length)]);
			}
		}
	}

	private IntStream tokens() {
		return IntStream.range(1, this.index.vocabulary.size());
	}

	@Test
	void aPreparedPatternLeavesNothingForItsMasksToWorkOut() {
		Grammar grammar = compile("{`type`: `string`, `pattern`: `^[a-f]{3}-[0-9]{4}$`}");
		TokenMask unprepared = Grammars.after(grammar, "`abc-1").mask();
		this.index.clearCache();
		assertThat(this.index.cachedBytes()).isZero();

		grammar.prepareMasks();
		long prepared = this.index.cachedBytes();
		for (int length = 1; length < 10; length++) {
			Grammars.after(grammar, "`abc-1234".substring(0, length)).mask();
		}
		assertThat(this.index.cachedBytes()).isPositive().isEqualTo(prepared);
		assertThat(Grammars.after(grammar, "`abc-1").mask()).usingRecursiveComparison().isEqualTo(unprepared);
	}

	@Test
	void preparingStopsLongBeforeAHugePatternIsDone() {
		Grammar huge = compile("{`type`: `string`, `pattern`: `^([a-z]{900}-){9}$`}");
		huge.prepareMasks();
		long prepared = this.index.cachedBytes();
		Grammars.after(huge, "`" + ("a".repeat(900) + "-").repeat(2)).mask();
		assertThat(prepared).isPositive();
		assertThat(this.index.cachedBytes()).isGreaterThan(prepared);
	}

	private Grammar compile(String schema) {
		return Grammar.compile(Grammars.document(schema), GrammarOptions.AS_THE_SPEC_READS, this.index);
	}

}

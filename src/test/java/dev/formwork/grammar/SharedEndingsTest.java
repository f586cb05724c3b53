package dev.formwork.grammar;

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.sun.management.ThreadMXBean;
import dev.formwork.grammar.Ending.Placeholder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

/** Endings in parts, against their plain twin, which is written whole each time. */
class SharedEndingsTest {

	/** An ending's text, with its placeholders marked and named. */
	static String describe(EndingPart first) {
		StringBuilder text = new StringBuilder();
		for (EndingPart part = first; part != null; part = part.rest()) {
			StringBuilder own = new StringBuilder(new String(part.text().bytes(), StandardCharsets.ISO_8859_1));
			for (Placeholder value : part.text().placeholders().reversed()) {
				own.insert(value.end(), ">").insert(value.start(), "<" + value.pointer() + (value.begun() ? "+" : "="));
			}
			text.append(own);
		}
		return text.toString();
	}

	@ParameterizedTest
	@ValueSource(strings = { "{`type`:`array`,`minItems`:100,`items`:{`type`:`integer`}}",
			"{`type`:`array`,`minItems`:100,`items`:{`const`:[1,`a`]}}",
			"{`type`:`array`,`minItems`:8,`items`:{`type`:`array`,`minItems`:40,`items`:{`type`:`boolean`}}}",
			"{`type`:`array`,`minItems`:70,`contains`:{`type`:`string`,`minLength`:3},`minContains`:9}",
			"{`anyOf`:[{`type`:`array`,`minItems`:90,`items`:{`type`:`integer`}},{`type`:`array`,`minItems`:70}]}",
			"{`type`:`array`,`minItems`:40,`items`:{`type`:`object`,`required`:[`a`,`b`],`additionalProperties`:false,"
					+ "`properties`:{`a`:{`type`:`string`},`b`:{`enum`:[1,22]},`c`:{`type`:`array`,`minItems`:5}}}}" })
	void theyAreTheSameEnding(String schema) {
		walk(schema, (matcher) -> assertThat(describe(matcher.endingInParts()))
			.isEqualTo(describe(new EndingPart(matcher.ending(), null))));
	}

	@ParameterizedTest
	@ValueSource(strings = { "{`type`:`array`,`minItems`:60,`uniqueItems`:true,`items`:{`type`:`integer`}}",
			"{`type`:`array`,`minItems`:45,`uniqueItems`:true,`items`:{`type`:`integer`,`minimum`:0,`maximum`:49}}",
			"{`type`:`array`,`minItems`:50,`uniqueItems`:true,`items`:{`type`:`string`}}",
			"{`type`:`array`,`minItems`:20,`uniqueItems`:true,`items`:{`type`:`array`,`minItems`:2,`items`:{`type`:`integer`}}}",
			"{`type`:`object`,`minProperties`:70,`additionalProperties`:{`const`:1}}",
			"{`type`:`object`,`minProperties`:40,`additionalProperties`:{`type`:`array`,`minItems`:2}}" })
	void whereMembersMustDifferTheFirstStepIsRightAndTheLengthSuffices(String schema) {
		// What is shared was part of an earlier ending.
		int shared = Grammars.compile(schema).newMatcher().ending().bytes().length;
		walk(schema, (matcher) -> {
			Ending first = matcher.endingInParts().text();
			int sure = first.placeholders().isEmpty() ? first.bytes().length : first.placeholders().getFirst().end();
			byte[] whole = matcher.ending().bytes();
			assertThat(Arrays.copyOf(first.bytes(), sure)).isEqualTo(Arrays.copyOf(whole, sure));
			assertThat(matcher.endingLength()).isBetween(whole.length, whole.length + shared);
		});
	}

	/** Takes a random byte where one may come, and else the ending's. */
	private static void walk(String schema, Consumer<Matcher> check) {
		Grammar grammar = Grammars.compile(schema);
		assertThat(grammar.relaxed()).isEmpty();
		Matcher matcher = grammar.newMatcher();
		Random random = new Random(schema.hashCode());
		byte[] alphabet = "0123456789-abc\",:[]{} tfn".getBytes(StandardCharsets.UTF_8);
		int steps = 0;
		for (; !matcher.canEnd(); steps++) {
			if (random.nextInt(3) == 0) {
				check.accept(matcher);
			}
			assertThat(matcher.endingLength()).isPositive();
			if (!matcher.advance(new byte[] { alphabet[random.nextInt(alphabet.length)] })) {
				assertThat(matcher.advance(Arrays.copyOf(matcher.endingInParts().text().bytes(), 1))).isTrue();
			}
		}
		assertThat(steps).isGreaterThan(100);
	}

	static Stream<Arguments> longArrays() {
		return Stream.of(items("`items`:{`type`:`boolean`}", (_) -> "true"),
				items("`items`:{`const`:`x`}", (_) -> "\"x\""),
				items("`items`:{`type`:`object`,`required`:[`a`,`b`]}", "{\"b\":%d,\"a\":[]}"::formatted),
				items("`uniqueItems`:true,`items`:{`type`:`integer`}", Integer::toString),
				items("`uniqueItems`:true,`items`:{`type`:`integer`,`minimum`:1000000,`multipleOf`:5}",
						(i) -> Integer.toString(9_000_000 - 35 * i)),
				items("`uniqueItems`:true,`items`:{`type`:`number`}", "%d.25"::formatted),
				items("`uniqueItems`:true,`items`:{`type`:`string`}", "\"item %d\""::formatted));
	}

	private static Arguments items(String keywords, IntFunction<String> item) {
		return arguments(keywords, item);
	}

	@ParameterizedTest
	@MethodSource("longArrays")
	void aByteCostsLittleMoreAmongTenTimesTheItems(String keywords, IntFunction<String> item) {
		assertThat(allocationPerByte(keywords, item, 500)).isLessThan(2 * allocationPerByte(keywords, item, 50));
	}

	private static double allocationPerByte(String keywords, IntFunction<String> item, int count) {
		Grammar grammar = Grammars.compile("{`type`:`array`,`minItems`:" + count + "," + keywords + "}");
		assertThat(grammar.relaxed()).isEmpty();
		byte[] document = IntStream.range(0, count)
			.mapToObj(item)
			.collect(Collectors.joining(",", "[", "]"))
			.getBytes(StandardCharsets.UTF_8);
		ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
		long before = threads.getCurrentThreadAllocatedBytes();
		Matcher matcher = grammar.newMatcher();
		for (byte next : document) {
			if (matcher.endingLength() == Integer.MAX_VALUE || !matcher.advance(new byte[] { next })) {
				throw new AssertionError("Stuck at " + matcher.pointer());
			}
		}
		return (threads.getCurrentThreadAllocatedBytes() - before) / (double) document.length;
	}

	@Test
	void theShortestLengthIsKnownWithoutAnEnding() {
		Grammar grammar = Grammars.compile("{`type`:`array`,`minItems`:50,`items`:{`enum`:[`é`,`longer`]}}");
		assertThat(grammar.leastDocumentBytes()).isEqualTo(grammar.newMatcher().ending().bytes().length);
	}

}

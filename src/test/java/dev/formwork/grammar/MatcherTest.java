package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.List;

import dev.formwork.text.Vocabulary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class MatcherTest {

	private static final Grammar ORDER = Grammars.compile("""
			{`type`:`object`,`required`:[`kind`,`day`,`lines`],`properties`:{
			  `kind`:{`const`:`order`},`day`:{`type`:`string`,`format`:`date`},`note`:{`type`:`string`},
			  `lines`:{`type`:`array`,`minItems`:1,`items`:{`type`:`object`,`required`:[`n`,`gift`],`properties`:{
			    `n`:{`type`:`integer`,`minimum`:25},`gift`:{`type`:`boolean`}}}}}}""", Grammars.IN_SCHEMA_ORDER);

	private static String text(byte[] bytes) {
		return new String(bytes, StandardCharsets.UTF_8).replace('"', '`');
	}

	@Test
	void anEndingTellsWhatItMadeUpFromWhatIsFixed() {
		Ending ending = Grammars.after(ORDER, "{`kind`:`order`,`day`:`2024-0").ending();
		String rest = text(ending.bytes());
		assertThat(rest).isEqualTo("1-01`,`lines`:[{`n`:25,`gift`:true}]}");
		assertThat(ending.placeholders())
			.map((value) -> value.pointer() + " " + rest.substring(value.start(), value.end()) + " " + value.begun())
			.containsExactly("/day 1-01` true", "/lines/0/n 25 false", "/lines/0/gift true false");
		assertThat(ORDER.newMatcher().ending().placeholders()).map(Ending.Placeholder::pointer).doesNotContain("/kind");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`type`:[`string`,`null`],`minLength`:3}                                      | ''    | null
					{`type`:`number`,`exclusiveMinimum`:0,`exclusiveMaximum`:0.01}                | 0     | .001
					{`type`:`integer`,`multipleOf`:7}                                             | 100   | 1
					{`type`:`array`,`minItems`:3,`uniqueItems`:true,`items`:{`enum`:[`a`,`bb`,`c`]}} | [`c` | ,`a`,`bb`]
					{`type`:`array`,`minContains`:2,`contains`:{`const`:null}}                    | [1    | ,null,null]
					{`type`:`object`,`minProperties`:2}                                           | {``:1 | ,`a`:0}
					{`anyOf`:[{`properties`:{`a`:{`const`:1}},`required`:[`long`]},{`properties`:{`a`:{`const`:100}}}]} | {`a`:1 | 00}
					""")
	void theEndingIsTheShortest(String schema, String prefix, String ending) {
		assertThat(text(Grammars.after(Grammars.compile(schema), prefix).ending().bytes())).isEqualTo(ending);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`items`:{`enum`:[`a`,`b`]},`uniqueItems`:true}                             | [`a`,`b`     | ,
					{`items`:{`pattern`:`^[ab]$`},`uniqueItems`:true}                           | [`a`,`       | a
					{`items`:{`prefixItems`:[{`type`:`boolean`},{`const`:1}],`minItems`:2,`maxItems`:2},`uniqueItems`:true} | [[true,1],[ | t
					{`patternProperties`:{`^a[12]$`:{}},`additionalProperties`:false}           | {`a1`:0,`a   | 1
					{`required`:[`a`],`maxProperties`:2}                                        | {`x`:0,`     | y
					{`properties`:{`a`:false},`additionalProperties`:false}                     | {            | `
					{`maximum`:120,`minimum`:100}                                               | 1            | 3
					{`enum`:[`é`]}                                                              | `\\u00       | f
					""")
	void aByteIsRefusedAsSoonAsItLeadsNowhere(String schema, String prefix, String deadEnd) {
		Matcher matcher = Grammars.after(Grammars.compile(schema), prefix);
		assertThat(matcher.advance(deadEnd.replace('`', '"').getBytes(StandardCharsets.UTF_8))).isFalse();
	}

	@Test
	void forcedBytesRunUpToTheFirstChoice() {
		assertThat(text(Grammars.after(ORDER, "{`").forcedBytes())).isEqualTo("kind`");
		assertThat(Grammars.after(ORDER, "{`kind`:`order`,`day`:`2024-01-01`,`").forcedBytes()).isEmpty();
		assertThat(Grammars.after(Grammars.compile("{`enum`:[`ab`,`a\\n`]}"), "`a").forcedBytes()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`enum`:[`ab`,`é`]}    | false
			{`enum`:[`ab`,`\\n`]}  | true
			{`type`:`string`}      | true
			""")
	void aBackslashIsDroppedOnlyWhereNoCharacterNeedsIt(String schema, boolean kept) {
		Matcher matcher = Grammars.after(Grammars.compile(schema), "`");
		int backslash = TestVocabularies.SMALL.root.child('\\').ids[TestVocabularies.SMALL.root.child('\\').from];
		long[] words = new long[TestVocabularies.SMALL.maskWords()];
		matcher.fillMask(words);
		assertThat(matcher.mask().allows(backslash)).isTrue();
		matcher.dropNeedlessEscapes(words);
		assertThat(new TokenMask(words).allows(backslash)).isEqualTo(kept);
	}

	@Test
	void aMatcherSaysWhereItIs() {
		Matcher matcher = Grammars.after(ORDER,
				"{`kind`:`order`,`day`:`2024-01-01`,`lines`:[{`n`:30,`gift`:true},{`n`:");
		assertThat(matcher.pointer()).isEqualTo("/lines/1/n");
		assertThat(matcher.expected()).isEqualTo("a digit (123456789)");
		assertThat(matcher.schemaPointers()).containsExactly("/properties/lines/items/properties/n");
		assertThat(matcher.openContainers()).containsExactly(new OpenContainer("", false, 2, List.of()),
				new OpenContainer("/lines", true, 1, List.of()),
				new OpenContainer("/lines/1", false, 0, List.of("gift")));
	}

	@Test
	void aWordThatIsWholeIsNotExpectedToGoOn() {
		Grammar units = Grammars.compile("{`enum`:[`litre`,`litres`]}");
		assertThat(Grammars.after(units, "`litre").expected()).isEqualTo("the rest of \"litres\" or a closing quote");
		assertThat(Grammars.after(units, "`litres").expected()).isEqualTo("a closing quote");
	}

	@Test
	void nestingIsNotLimitedByTheCallStack() {
		Grammar trees = Grammars.compile("{`anyOf`:[{`items`:{`$ref`:`#`}},{`items`:{`$ref`:`#`,`maxItems`:5}}]}");
		assertThat(Grammars.after(trees, "[".repeat(30_000)).endingLength()).isEqualTo(30_000);
	}

	@Test
	void aVocabularyMustBeAbleToSpellJson() {
		assertThatIllegalArgumentException()
			.isThrownBy(() -> new TokenIndex(new Vocabulary(new byte[][] { { ' ' }, {} }, new int[] { 1 })))
			.withMessageContaining("0x21");
	}

	@Test
	void cachedPartsOfMasksStayWithinTheirBytes() {
		TokenIndex index = new TokenIndex(TestVocabularies.BYTE_LEVEL.vocabulary, 20_000);
		for (int i = 0; i < 200; i++) {
			Grammar grammar = Grammar.compile(Grammars.document("{`maximum`:" + i + ",`pattern`:`^a" + i + "`}"),
					GrammarOptions.DEFAULTS, index);
			assertThat(grammar.newMatcher().mask().count()).isPositive();
		}
		assertThat(index.cachedBytes()).isBetween(1L, 20_000L);
	}

}

package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.grammar.HostileSchemas.each;
import static org.assertj.core.api.Assertions.assertThat;

class FlexibleOrderTest {

	private static final int WIDTH = 8000;

	private static final String REQUIRED_MEMBERS = each(WIDTH, "`r%d`:0"::formatted);

	private static Grammar compile(String schema) {
		return Grammars.compile(schema, GrammarOptions.DEFAULTS);
	}

	private static String text(byte[] bytes) {
		return new String(bytes, StandardCharsets.UTF_8).replace('"', '`');
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`properties`:{`a`:{},`b`:{},`c`:{},`d`:{}},`required`:[`d`,`b`]}                  | {`c`:1,`b`:1,`d`:1,`a`:1} | {`d`:1,`b`:1}
					{`properties`:{`a`:{},`b`:{}},`required`:[`a`,`b`],`additionalProperties`:true}    | {`y`:1,`a`:1,`z`:1,`b`:1} | {`b`:1,`z`:1,`a`:1}
					{`properties`:{`a`:{},`b`:{}},`required`:[`a`,`b`],`patternProperties`:{`^x`:{}}}  | {`x1`:1,`a`:1,`b`:1}      | {`x1`:1,`b`:1,`a`:1}
					{`properties`:{`a`:{},`b`:{},`c`:{}},`required`:[`z`,`c`],`dependentRequired`:{`c`:[`a`]}} | {`c`:1,`z`:1,`a`:1} | {`z`:1,`c`:1,`a`:1}
					{`oneOf`:[{`properties`:{`why`:{},`is`:{`const`:1}},`required`:[`why`,`is`]},{`properties`:{`why`:{},`is`:{`const`:2}},`required`:[`is`]}]} | {`is`:2,`why`:1} | {`is`:1,`why`:1}
					""")
	void onlyRequiredKeysKeepTheirOrder(String schema, String kept, String outOfOrder) {
		assertThat(Grammars.accepts(compile(schema), kept.replace('`', '"'))).isTrue();
		assertThat(Grammars.accepts(compile(schema), outOfOrder.replace('`', '"'))).isFalse();
		assertThat(Grammars.accepts(Grammars.compile(schema), outOfOrder.replace('`', '"'))).isTrue();
	}

	@ParameterizedTest
	@ValueSource(strings = { "`if`:{`properties`:{`country`:{`const`:`US`}}},`then`:{`required`:[`state`]}",
			"`allOf`:[{`if`:{`properties`:{`country`:{`const`:`US`}}},`then`:{`properties`:{`state`:{}},`required`:[`state`]}}]",
			"`dependentSchemas`:{`state`:{`properties`:{`country`:{`const`:`US`}}}}",
			"`dependentRequired`:{`state`:[`zip`]},`minProperties`:3",
			"`anyOf`:[{`required`:[`state`]},{`required`:[`province`]}]" })
	void anEarlyKeyDoesNotDecideACondition(String condition) {
		Grammar grammar = compile("""
				{`type`:`object`,`properties`:{`state`:{},`zip`:{},`name`:{},`country`:{}},
				 `required`:[`name`,`country`],%s}""".formatted(condition));
		assertThat(Grammars.after(grammar, "{`name`:1,`country`:`US`,`zip`:1,`state`:1}").canEnd()).isTrue();
		assertThat(Grammars.after(grammar, "{`").advance("country".getBytes(StandardCharsets.UTF_8))).isFalse();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`properties`:{`a`:{},`b`:{},`c`:{}},`required`:[`c`],`maxProperties`:2}              | {`b`:1,`  | a
					{`properties`:{`a`:{},`b`:{},`c`:false},`dependentRequired`:{`a`:[`c`]}}              | {`        | a
					{`properties`:{`a`:{},`b`:{},`c`:{}},`dependentRequired`:{`a`:[`c`]},`maxProperties`:2} | {`b`:1,` | a
					{`properties`:{`a`:{},`b`:{}},`not`:{`properties`:{`b`:{`const`:1}}},`maxProperties`:1} | {`       | a
					{`uniqueItems`:true,`items`:{`properties`:{`a`:{`const`:1},`b`:{`const`:1}},`required`:[`b`]}} | [{`b`:1,`a`:1},{` | a
					""")
	void aKeyThatLeavesNoWayToFinishIsRefused(String schema, String prefix, String key) {
		assertThat(Grammars.after(compile(schema), prefix).advance(key.getBytes(StandardCharsets.UTF_8))).isFalse();
	}

	@Test
	void keysThatAreAllRequiredAreForced() {
		Grammar grammar = compile("{`properties`:{`why`:{},`answer`:{}},`required`:[`answer`,`why`]}");
		assertThat(text(Grammars.after(grammar, "{`").forcedBytes())).isEqualTo("why`");
		assertThat(text(Grammars.after(grammar, "{`why`:1,`").forcedBytes())).isEqualTo("answer`");
	}

	@Test
	void anEndingTakesTheShortestOptionalMember() {
		Grammar grammar = compile("{`properties`:{`a`:{`const`:`long text`},`bb`:{},`ccc`:{},`d`:{}}}");
		assertThat(text(Grammars.after(grammar, "{`d`:1,").ending().bytes())).isEqualTo("`bb`:0}");
	}

	/** A question to a matcher has a budget, which quadratic work would pass. */
	@ParameterizedTest
	@ValueSource(strings = { "", ",`additionalProperties`:true", ",`maxProperties`:9000", ",`maxProperties`:8000",
			",`dependentRequired`:{`o1`:[`o2`]}" })
	void anEndingStaysCheapWithThousandsOfKeys(String more) {
		assertThat(text(wideObject(more).newMatcher().ending().bytes())).isEqualTo("{" + REQUIRED_MEMBERS + "}");
	}

	@Test
	void anEndingStaysCheapFromInsideOneOfThousandsOfOptionalKeys() {
		assertThat(text(Grammars.after(wideObject(""), "{`o").ending().bytes()))
			.isEqualTo("0`:0," + REQUIRED_MEMBERS + "}");
	}

	private static Grammar wideObject(String moreKeywords) {
		return compile("{`type`:`object`,`properties`:{" + each(WIDTH, "`o%1$d`:{},`r%1$d`:{}"::formatted)
				+ "},`required`:[" + each(WIDTH, "`r%d`"::formatted) + "]" + moreKeywords + "}");
	}

}

package dev.formwork.grammar;

import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class OptionsTest {

	private static boolean accepts(String schema, GrammarOptions options, String text) {
		return Grammars.accepts(Grammars.compile(schema, options), text.replace('`', '"'));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`properties`:{`a`:{}}}                                                  | {`a`:1}       | {`a`:1,`z`:1}
			{`properties`:{}}                                                        | {}            | {`z`:1}
			{`properties`:{`a`:{}},`required`:[`b`]}                                 | {`a`:1,`b`:1} | {`b`:1,`z`:1}
			{`allOf`:[{`properties`:{`a`:{}}},{`properties`:{`b`:{}}}]}              | {`a`:1,`b`:1} | {`z`:1}
			{`$ref`:`#/$defs/d`,`properties`:{`b`:{}},`$defs`:{`d`:{`properties`:{`a`:{}}}}} | {`a`:1,`b`:1} | {`z`:1}
			{`anyOf`:[{`properties`:{`a`:{}}},{`properties`:{`b`:{}}}]}              | {`a`:1,`b`:1} | {`z`:1}
			{`properties`:{`a`:{}},`if`:{`required`:[`a`]},`then`:{`properties`:{`b`:{}}}} | {`a`:1,`b`:1} | {`z`:1}
			{`properties`:{`a`:{}},`dependentRequired`:{`a`:[`b`]}}                  | {`a`:1,`b`:1} | {`z`:1}
			{`properties`:{`a`:{}},`patternProperties`:{`^x`:{}}}                    | {`x1`:1}      | {`z`:1}
			{`properties`:{`a`:{}},`minProperties`:1}                                | {`a`:1}       | {`z`:1}
			{`properties`:{`b`:{},`a`:{}},`required`:[`a`,`b`]}                      | {`b`:1,`a`:1} | {`a`:1,`b`:1}
			{`allOf`:[{`required`:[`a`]},{`properties`:{`b`:{},`a`:{}}}]}            | {`b`:1,`a`:1} | {`a`:1,`b`:1}
			{`properties`:{`a`:{}},`additionalProperties`:true}                      | {`a`:1,`z`:1} | {`z`:1,`a`:1}
			""")
	void closingAndSchemaOrderNarrowOnlyToDeclaredKeysInTheirOrder(String schema, String kept, String narrowedAway) {
		assertThat(accepts(schema, Grammars.IN_SCHEMA_ORDER, kept)).isTrue();
		assertThat(accepts(schema, Grammars.IN_SCHEMA_ORDER, narrowedAway)).isFalse();
		assertThat(accepts(schema, GrammarOptions.AS_THE_SPEC_READS, narrowedAway)).isTrue();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`type`:`object`}                                                           | {`z`:1}
			{`type`:`object`,`properties`:{`a`:{}},`minProperties`:2}                   | {`a`:1,`z`:1}
			{`type`:`object`,`properties`:{`a`:{`$ref`:`#`}},`minProperties`:1}         | {`z`:1}
			{`type`:`object`,`properties`:{},`not`:{`additionalProperties`:false}}      | {`z`:1}
			""")
	void anObjectThatNeedsOtherKeysStaysOpen(String schema, String text) {
		assertThat(accepts(schema, GrammarOptions.DEFAULTS, text)).isTrue();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			FLEXIBLE | true  | true  | true
			SPACED   | false | true  | false
			COMPACT  | true  | false | false
			""")
	void eachModeHasItsOwnWhitespace(Whitespace mode, boolean compact, boolean spaced, boolean loose) {
		GrammarOptions options = new GrammarOptions(mode, 40, PropertyOrder.ANY, AdditionalProperties.SCHEMA);
		assertThat(accepts("{}", options, "{`a`:[1,2]}")).isEqualTo(compact);
		assertThat(accepts("{}", options, "{`a`: [1, 2]}")).isEqualTo(spaced);
		assertThat(accepts("{}", options, "{\n\t`a` : [ 1 , 2 ]\r\n}")).isEqualTo(loose);
	}

	@Test
	void whitespaceIsCappedAndNeverAroundTheRoot() {
		assertThat(accepts("{}", GrammarOptions.DEFAULTS, "[" + " ".repeat(40) + "]")).isTrue();
		assertThat(accepts("{}", GrammarOptions.DEFAULTS, "[" + " ".repeat(41) + "]")).isFalse();
		assertThat(accepts("{}", GrammarOptions.DEFAULTS, " []")).isFalse();
		assertThat(accepts("{}", GrammarOptions.DEFAULTS, "1 ")).isFalse();
	}

}

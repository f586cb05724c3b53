package dev.formwork.grammar;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * What random 2020-12 schemas do not reach: older drafts, references, refusals and size.
 */
class KeywordTest {

	private static final String DRAFT_4 = "`$schema`:`http://json-schema.org/draft-04/schema#`";

	private static final String DRAFT_7 = "`$schema`:`http://json-schema.org/draft-07/schema#`";

	private static final String DRAFT_2019 = "`$schema`:`https://json-schema.org/draft/2019-09/schema`";

	@ParameterizedTest
	@CsvSource(delimiter = '|', value = { "{" + DRAFT_4 + ",`minimum`:1,`exclusiveMinimum`:true} | 1.01 | 1",
			"{`maximum`:1,`exclusiveMaximum`:true} | 0.99 | 1.0",
			"{`items`:[{`type`:`null`}],`additionalItems`:false} | [null] | [null,1]",
			"{`dependencies`:{`a`:[`b`],`b`:{`required`:[`c`]}}} | {`a`:1,`b`:1,`c`:1} | {`a`:1,`b`:1}",
			"{" + DRAFT_7 + ",`definitions`:{`n`:{`type`:`integer`}},`$ref`:`#/definitions/n`,`maximum`:1} | 5 | 0.5",
			"{`definitions`:{`n`:{`type`:`integer`}},`$ref`:`#/definitions/n`,`maximum`:1} | 1 | 5",
			"{`$defs`:{`a/b~ %`:{`const`:1}},`$ref`:`#/$defs/a~1b~0%20%25`} | 1.0 | 2",
			"{`$defs`:{`a`:{`$anchor`:`x`,`const`:1}},`$ref`:`#x`} | 1 | 2",
			"{`id`:`http://a.example/s/`,`definitions`:{`a`:{`id`:`t`,`const`:1}},`items`:{`$ref`:`/s/t`}} | [1] | [2]",
			"{`properties`:{`p`:{`$defs`:{`n`:{`const`:1}},`items`:{`$ref`:`#/$defs/n`}}}} | {`p`:[1]} | {`p`:[2]}",
			"{`$ref`:`list`,`$defs`:{`mine`:{`$dynamicAnchor`:`T`,`const`:1},`list`:{`$id`:`list`,"
					+ "`items`:{`$dynamicRef`:`#T`},`$defs`:{`any`:{`$dynamicAnchor`:`T`}}}}} | [1] | [2]",
			"{" + DRAFT_2019 + ",`$recursiveAnchor`:true,`maxItems`:1,`$ref`:`tree`,`$defs`:{`tree`:{`$id`:`tree`,"
					+ "`$recursiveAnchor`:true,`items`:{`$recursiveRef`:`#`}}}} | [[[]]] | [[[],[]]]",
			"{`multipleOf`:0.01} | 19.99 | 19.999",
			"{`maximum`:9007199254740992} | 9007199254740992 | 9007199254740993",
			"{`minimum`:0,`maximum`:0} | -0.0 | -0.1",
			"{`minimum`:1e45} | 1000000000000000000000000000000000000000000000 | 999",
			"{`const`:{`a`:[1,2.5]}} | { `a` : [1.0, 2.50] } | {`a`:[2.5,1]}",
			"{`properties`:{`a`:{`const`:1}}} | {`\\u0061`:1} | {`\\u0061`:2}",
			"{`uniqueItems`:true} | [{`a`:1,`b`:2},{`a`:2,`b`:1}] | [{`a`:1,`b`:2},{`b`:2.0,`a`:1}]",
			"{`format`:`telephone`,`x-note`:1,`maxLength`:1} | `a` | `ab`" })
	void theGrammarAndTheValidatorReadASchemaAlike(String schema, String valid, String invalid) {
		Grammar grammar = Grammars.compile(schema);
		DocumentValidator validator = new DocumentValidator(Grammars.document(schema));
		assertThat(grammar.relaxed()).isEmpty();
		assertThat(Grammars.accepts(grammar, valid.replace('`', '"'))).isTrue();
		assertThat(validator.check(valid.replace('`', '"'))).isEmpty();
		assertThat(Grammars.accepts(grammar, invalid.replace('`', '"'))).isFalse();
		assertThat(validator.check(invalid.replace('`', '"'))).isPresent();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			value = { "{`type`:`integer`} | 1.0", "{`type`:`integer`} | 1e2", "{`minimum`:1} | 1e309", "{} | 1e1000",
					"{} | 12345678901234567890123456789012345678901", "{} | {`a`:1,`\\u0061`:1}", "{} | `\\ud800`" })
	void someSpellingsAreLeftOut(String schema, String text) {
		assertThat(Grammars.accepts(Grammars.compile(schema), text.replace('`', '"'))).isFalse();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			false                                                          | ''                     | none is allowed
			{`type`:`integer`,`minimum`:1.1,`maximum`:1.9}                 | /maximum               | keywords beside it
			{`type`:`string`,`pattern`:`^(ab)+$`,`minLength`:3,`maxLength`:3} | /pattern            | keywords beside it
			{`type`:`object`,`required`:[`a`],`properties`:{`a`:{`enum`:[]}}} | /properties/a/enum  | must have /a
			{`type`:`object`,`required`:[`a`],`additionalProperties`:false} | /required             | must have /a
			{`type`:`object`,`required`:[`a`],`properties`:{`a`:{`$ref`:`#`}}} | /required          | without end
			{`oneOf`:[{`type`:`null`},{`const`:null}]}                     | /oneOf                 | keywords beside it
			{`type`:`array`,`items`:{`type`:`boolean`},`minItems`:3,`uniqueItems`:true} | /uniqueItems | too few
			{`type`:`object`,`propertyNames`:{`enum`:[`a`]},`minProperties`:2} | /minProperties     | too few
			""")
	void aContradictionIsNamed(String schema, String pointer, String reason) {
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> Grammars.compile(schema))
			.withMessageContaining(reason)
			.satisfies((refusal) -> {
				assertThat(refusal.kind()).isEqualTo(SchemaException.Kind.UNSATISFIABLE);
				assertThat(refusal.pointer()).isEqualTo(pointer);
			});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`pattern`:`(a)\\\\1`,`maxLength`:1}                      | /pattern         | back-reference
			{`not`:{`pattern`:`(a)\\\\1`},`maxLength`:1}              | /not/pattern     | back-reference
			{`format`:`regex`,`maxLength`:1}                          | /format          | not a regular language
			{`not`:{`type`:`array`,`uniqueItems`:true},`maxLength`:1} | /not/uniqueItems | repeat an item
			""")
	void aRelaxationIsReportedAndOnlyWidens(String schema, String pointer, String reason) {
		Grammar grammar = Grammars.compile(schema);
		assertThat(grammar.relaxed()).extracting(Relaxation::pointer).containsExactly(pointer);
		assertThat(grammar.relaxed().getFirst().reason()).contains(reason);
		assertThat(Grammars.accepts(grammar, "\"a\"")).isTrue();
		assertThat(Grammars.accepts(grammar, "\"ab\"")).isFalse();
	}

	@Test
	void aValueThatIsOnlyLeftOutIsNotCalledImpossible() {
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(() -> Grammars.compile("{`const`:`23:59:60Z`,`format`:`time`}"))
			.extracting(SchemaException::kind)
			.isEqualTo(SchemaException.Kind.UNENFORCEABLE);
	}

	@Test
	void largeCountsAreCountersAndNotStates() {
		Grammar large = Grammars.compile("{`maxItems`:2000000000,`items`:{`maxLength`:2000000000,`pattern`:`^a`}}");
		Grammar small = Grammars.compile("{`maxItems`:2,`items`:{`maxLength`:2,`pattern`:`^a`}}");
		assertThat(large.sizeInBytes()).isEqualTo(small.sizeInBytes());
	}

	@Test
	void largeEnumsUnionsAndDependenciesAreEnforced() {
		for (String schema : List.of("{`enum`:[" + repeated("`w%d`", 100_000) + "]}",
				"{`oneOf`:[" + repeated("{`const`:`w%d`}", 1000) + "]}")) {
			Grammar grammar = Grammars.compile(schema);
			assertThat(grammar.relaxed()).isEmpty();
			assertThat(Grammars.accepts(grammar, "\"w999\"")).isTrue();
			assertThat(Grammars.accepts(grammar, "\"w100000\"")).isFalse();
		}
		Grammar pairs = Grammars.compile("{`dependentRequired`:{" + repeated("`a%1$d`:[`b%1$d`]", 60) + "}}");
		assertThat(pairs.relaxed()).isEmpty();
		assertThat(Grammars.accepts(pairs, "{\"a59\":1,\"b59\":1}")).isTrue();
		assertThat(Grammars.accepts(pairs, "{\"a59\":1,\"b58\":1}")).isFalse();
	}

	@Test
	void workPastTheBudgetIsRefusedOrReported() {
		Grammar wide = Grammars
			.compile("{`allOf`:[" + repeated("{`anyOf`:[{`required`:[`a%1$d`]},{`required`:[`b%1$d`]}]}", 30) + "]}");
		assertThat(wide.relaxed()).extracting(Relaxation::pointer).containsExactly("/allOf");
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> Grammars.compile("{`minLength`:1000000000}"))
			.withMessageContaining("too complex");
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(() -> Grammars.compile("{`oneOf`:[" + repeated("{`multipleOf`:1%d}", 20_000) + "]}"))
			.withMessageContaining("more work than");
	}

	private static String repeated(String template, int times) {
		return IntStream.range(0, times).mapToObj(template::formatted).collect(Collectors.joining(","));
	}

}

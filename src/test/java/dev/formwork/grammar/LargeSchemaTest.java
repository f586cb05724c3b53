package dev.formwork.grammar;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import static dev.formwork.grammar.HostileSchemas.each;
import static org.assertj.core.api.Assertions.assertThat;

/** The work of compiling is counted, not timed: it must grow in step with the schema. */
class LargeSchemaTest {

	private static final Map<String, IntFunction<String>> BY_SIZE = new LinkedHashMap<>();

	private static final String TAGGED = "`required`:[`id`,`kind`],`properties`:{`id`:{},`kind`:{`const`:`k%d`}}";

	private static final long STEPS_PER_PART = 4000;

	static {
		BY_SIZE.put("properties",
				(n) -> "{`type`:`object`,`properties`:{" + each(n, "`p%d`:{`type`:`string`}"::formatted)
						+ "},`required`:[" + each(n, "`p%d`"::formatted) + "]}");
		BY_SIZE.put("enum", (n) -> "{`type`:`string`,`enum`:[" + each(n, "`value %d`"::formatted) + "]}");
		BY_SIZE.put("$defs that require each other",
				(n) -> "{`properties`:{" + each(n, "`p%1$d`:{`$ref`:`#/$defs/%1$d`}"::formatted) + "},`$defs`:{`-1`:{},"
						+ each(n, (i) -> """
								`%d`:{`type`:`object`,`required`:[`a`],`properties`:{`a`:{`$ref`:`#/$defs/%d`}}}"""
							.formatted(i, i - 1))
						+ "}}");
		BY_SIZE.put("anyOf", (n) -> "{`anyOf`:[" + each(n, ("{`type`:`object`," + TAGGED + "}")::formatted) + "]}");
		BY_SIZE.put("oneOf", (n) -> "{`oneOf`:[" + each(n, ("{`type`:`object`," + TAGGED + "}")::formatted) + "]}");
		BY_SIZE.put("oneOf without types", (n) -> "{`oneOf`:[" + each(n, ("{" + TAGGED + "}")::formatted) + "]}");
		BY_SIZE.put("oneOf of constants", (n) -> "{`oneOf`:[" + each(n, "{`const`:`c%d`}"::formatted) + "]}");
		BY_SIZE.put("allOf", (n) -> "{`allOf`:[" + each(n, "{`properties`:{`p%d`:{`type`:`null`}}}"::formatted) + "]}");
	}

	static Set<String> kinds() {
		return BY_SIZE.keySet();
	}

	@ParameterizedTest
	@MethodSource("kinds")
	void workGrowsInStepWithSize(String kind) {
		int parts = 4000;
		SchemaLimits limits = new SchemaLimits(2 << 20, 256, STEPS_PER_PART * parts);
		SchemaDocument document = SchemaDocument.parse(BY_SIZE.get(kind).apply(parts).replace('`', '"'), limits);
		assertThat(Grammar.compile(document, GrammarOptions.DEFAULTS, TestVocabularies.SMALL).relaxed()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`id`:1,`kind`:`k1`}        | true
			{`id`:1,`kind`:`k7`}        | false
			{`id`:`x`,`kind`:`k1`}      | false
			{`id`:`x`}                  | true
			{`id`:1,`kind`:`other`}     | true
			`c3`                        | true
			`c19`                       | false
			1                           | false
			2                           | true
			null                        | false
			""")
	void aLargeOneOfStaysExclusive(String text, boolean valid) {
		Grammar grammar = Grammars.compile("{`oneOf`:[" + each(20, ("{`type`:`object`," + TAGGED + "}")::formatted)
				+ "," + each(20, "{`const`:`c%d`}"::formatted) + """
						,{`type`:`object`,`required`:[`kind`],`properties`:{`kind`:{`enum`:[`k7`,`other`]}}},
						{`type`:`object`,`required`:[`id`],`properties`:{`id`:{`type`:`string`}}},
						{`type`:`string`,`pattern`:`9$`},{`enum`:[1,2,null]},{`enum`:[1.0,null]}]}""");
		assertThat(grammar.relaxed()).isEmpty();
		assertThat(Grammars.accepts(grammar, text.replace('`', '"'))).isEqualTo(valid);
	}

	@Test
	void aLargeAllOfKeepsTheOrderOfItsProperties() {
		Grammar grammar = Grammars.compile(
				"{`type`:`object`,`allOf`:["
						+ each(40, "{`properties`:{`p%1$d`:{`const`:1}},`required`:[`p%1$d`]}"::formatted) + "]}",
				GrammarOptions.DEFAULTS);
		assertThat(grammar.newMatcher().ending().bytes()).asString()
			.isEqualTo("{" + each(40, "\"p%d\":1"::formatted) + "}");
	}

}

package dev.formwork.grammar;

import dev.formwork.constraint.DocumentValidator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static dev.formwork.testing.ScriptedTokenizer.utf8;
import static org.assertj.core.api.Assertions.assertThat;

class ExponentTest {

	private static Matcher after(String schema, String prefix) {
		return Grammars.after(Grammars.compile(schema), prefix);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`minimum`:0,`maximum`:1}                   | 3e-4 1e0 10E-1 0e7 -0.0e-3 5e-324 | 3e4 1.1e0 11e-1 -3e-4
					{`minimum`:1}                               | 6.02e23 1.5E+3 0.1e1 1e007 1.7e308 | 9.9e-1 0e5 0.09e1
					{`minimum`:-2500,`maximum`:-0.02}           | -2.5e3 -2e-2 -24999e-1            | -2.51e3 -1.9e-2 2e1
					{`exclusiveMinimum`:1e-5,`exclusiveMaximum`:1000} | 1.0001e-5 9.99e2            | 1e-5 0.10e-4 1e3 10.0e2
					{`minimum`:123.4,`maximum`:123.6}           | 1.235e2 1236e-1 0.001234e5        | 1.2361e2 1.235e3
					{`multipleOf`:0.25}                         | 25e-2 1e2 7.5E-1 1e300            | 25e-3 1e-1
					{`multipleOf`:3}                            | 3e0 1.2e1 300e-2                  | 1e2 1.2e0
					{`enum`:[0.001,250,-1e30]}                  | 1e-3 2.5e2 -1e30 -10.0E+29        | 1e-2 2.5e1 1e30
					{`not`:{`type`:`integer`}}                  | 15e-1 1.25e1                      | 1.5e1 10e-1
					{`not`:{`const`:100}}                       | 1e1 1.01e2                        | 1e2 1000e-1
					{`uniqueItems`:true}                        | [100,1e1] [1e-3,1e-4]             | [100,1e2] [1e-3,0.001] [0,0e1]
					{`minimum`:1e399}                           | 1e399 25e398                      | 9e398
					""")
	void anExponentIsEnforcedExactly(String schema, String valid, String invalid) {
		Grammar grammar = Grammars.compile(schema);
		DocumentValidator validator = new DocumentValidator(Grammars.document(schema));
		assertThat(valid.split(" ")).allMatch((text) -> Grammars.accepts(grammar, text))
			.allMatch((text) -> validator.check(text).isEmpty());
		assertThat(invalid.split(" ")).noneMatch((text) -> Grammars.accepts(grammar, text))
			.noneMatch((text) -> validator.check(text).isEmpty());
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`minimum`:0,`maximum`:1}          | 3e    | +
			{`minimum`:0,`maximum`:1}          | 3e-00 | 0
			{`minimum`:100,`maximum`:120}      | 1.    | 3
			{`multipleOf`:3}                   | 10    | e
			{`enum`:[5]}                       | 5e    | 1
			{`type`:`integer`,`maximum`:100}   | 25    | 0
			{`type`:`integer`,`maximum`:100}   | 1     | e
			{`exclusiveMinimum`:0,`maximum`:1} | 0     | e
			{`exclusiveMinimum`:0,`maximum`:1} | 1e-32 | 5
			{`minimum`:1}                      | 1e30  | 9
			""")
	void aByteThatNoExponentMakesGoodIsRefused(String schema, String prefix, String deadEnd) {
		assertThat(after(schema, prefix).advance(utf8(deadEnd))).isFalse();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`maximum`:100}                   | 25     | ''     | false
			{`maximum`:100}                   | 250    | e-1    | true
			{`maximum`:100}                   | 250.   | 0e-1   | true
			{`maximum`:100}                   | 250e   | -1     | false
			{`maximum`:100}                   | 250e-0 | 1      | false
			{`minimum`:1000}                  | 1      | 000    | false
			{`minimum`:1000}                  | 0      | .1e4   | true
			{`minimum`:-1}                    | -7     | e-1    | true
			{`const`:0.125}                   | 1      | .25e-1 | true
			{`const`:6.02e23}                 | 6      | .02e23 | false
			{`type`:`number`,`minimum`:1e45}  | ''     | 1e45   | false
			{`multipleOf`:3}                  | 1.     | 2e1    | true
			{`anyOf`:[{`maximum`:100},{`minimum`:2000}]} | 250 | 0 | false
			{`items`:{`maximum`:100}}         | [250   | e-1]   | true
			{`type`:`string`}                 | `250   | "      | false
			""")
	void theEndingTakesAnExponentOnlyWhereItMustOrSavesMuch(String schema, String prefix, String ending,
			boolean needsExponent) {
		Matcher matcher = after(schema, prefix);
		assertThat(matcher.ending().bytes()).asString().isEqualTo(ending);
		assertThat(matcher.needsExponent()).isEqualTo(needsExponent);
	}

	@Test
	void digitsThatNeedAnExponentAreCappedAndHaveAShortWayOut() {
		Matcher matcher = after("{`maximum`:100}", "9".repeat(40));
		assertThat(matcher.reachedCap()).isEqualTo(Matcher.Cap.DIGITS);
		assertThat(matcher.advance(utf8("9"))).isFalse();
		assertThat(matcher.advance(utf8("." + "9".repeat(40)))).isTrue();
		assertThat(matcher.advance(utf8("9"))).isFalse();
		assertThat(matcher.ending().bytes()).asString().isEqualTo("e-38");
	}

	@Test
	void theLastDigitsBeforeTheCapMustReachAMember() {
		assertThat(after("{`minimum`:1}", "0." + "0".repeat(39)).advance(utf8("0"))).isFalse();
		assertThat(after("{`multipleOf`:3}", "1." + "0".repeat(39)).expected()).isEqualTo("a digit (258)");
	}

	@Test
	void aTinyUniqueItemDoesNotRaiseTheCapOfTheNext() {
		assertThat(after("{`uniqueItems`:true}", "[1e-999,0." + "1".repeat(40)).advance(utf8("1"))).isFalse();
	}

	@Test
	void numbersThatCompareAlikeWithTheBoundsShareTheirMasks() {
		TokenIndex index = new TokenIndex(TestVocabularies.BYTE_LEVEL.vocabulary);
		Grammar grammar = Grammar.compile(Grammars.document("{`minimum`:0,`maximum`:1}"), GrammarOptions.DEFAULTS,
				index);
		Grammars.after(grammar, "0.999").mask();
		long cached = index.cachedBytes();
		for (int digits = 101; digits < 999; digits++) {
			Grammars.after(grammar, "0." + digits).mask();
		}
		assertThat(index.cachedBytes()).isPositive().isEqualTo(cached);
	}

}

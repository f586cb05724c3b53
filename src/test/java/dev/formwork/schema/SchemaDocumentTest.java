package dev.formwork.schema;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class SchemaDocumentTest {

	private static SchemaDocument parse(String schema) {
		return SchemaDocument.parse(schema.replace('`', '"'), SchemaLimits.DEFAULTS);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`type`:`array`,`items`:{`minimum`:1,`maximum`:2}} | { `items`: {`maximum`:2, `minimum`:1}, `type`: `array` } | true
					{`properties`:{`a`:{},`b`:{}}}                     | {`properties`:{`b`:{},`a`:{}}}                     | false
					{`const`:{`a`:1,`b`:2}}                            | {`const`:{`b`:2,`a`:1}}                            | false
					{`properties`:{`enum`:{`title`:``,`type`:`null`}}} | {`properties`:{`enum`:{`type`:`null`,`title`:``}}} | true
					{`enum`:[`1`]}                                     | {`enum`:[1]}                                       | false
					{`const`:`\\ud800`}                                | {`const`:`\\ud801`}                                | false
					""")
	void fingerprintsAreEqualOnlyWhereGrammarsAre(String one, String other, boolean equal) {
		assertThat(parse(one).fingerprint().equals(parse(other).fingerprint())).isEqualTo(equal);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{`type`:`text`}                               | /type                    | "text" is not one of
			{`properties`:{`a/b`:{`minLength`:-1}}}       | /properties/a~1b/minLength | whole number
			{`properties`:{`a`:{`required`:true}}}        | /properties/a/required   | array of strings
			{`items`:{`pattern`:`(`}}                     | /items/pattern           | unclosed group
			{`multipleOf`:0}                              | /multipleOf              | greater than 0
			{`anyOf`:[]}                                  | /anyOf                   | at least one
			{`allOf`:[3]}                                 | /allOf/0                 | object or a boolean
			{`$ref`:`#/$defs/gone`}                       | /$ref                    | leads nowhere
			{`$ref`:`file:///etc/hostname`}               | /$ref                    | inside the schema only
			{`$ref`:`#`}                                  | /$ref                    | cycle
			{`$defs`:{`a`:{`not`:{`$ref`:`#`}}},`$ref`:`#/$defs/a`} | /$defs/a/not/$ref | cycle
			{`type`:                                      | ''                       | not JSON
			""")
	void anInvalidSchemaIsRefusedAtItsFault(String schema, String pointer, String reason) {
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> parse(schema).upgraded())
			.withMessageContaining(reason)
			.satisfies((refusal) -> {
				assertThat(refusal.kind()).isEqualTo(SchemaException.Kind.INVALID);
				assertThat(refusal.pointer()).isEqualTo(pointer);
			});
	}

	@Test
	void sizeDepthAndDigitsAreLimited() {
		assertThat(parse("{`items`:".repeat(255) + "{}" + "}".repeat(255)).upgraded().path("$defs").size())
			.isEqualTo(256);
		for (String schema : new String[] { "{`items`:".repeat(256) + "{}" + "}".repeat(256),
				"{`title`:`" + "é".repeat(1 << 20) + "`}", "{`maximum`:1e999999999}" }) {
			assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> parse(schema).upgraded())
				.extracting(SchemaException::kind)
				.isEqualTo(SchemaException.Kind.TOO_COMPLEX);
		}
	}

	@Test
	void aTextOfTooManyTokensIsRefusedBeforeItBecomesATree() {
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(() -> SchemaDocument.parse("{\"a\":[" + "{},".repeat(600_000) + "{}]}", SchemaLimits.DEFAULTS))
			.withMessageContaining("more than 1048576 JSON tokens");
	}

	@Test
	void aRefusalIsShortEvenIfTheReferenceIsNot() {
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(
					() -> SchemaDocument.parse("{\"$ref\":\"#/" + "a".repeat(100_000) + "\"}", SchemaLimits.DEFAULTS)
						.upgraded())
			.satisfies((refusal) -> assertThat(refusal.getMessage()).hasSizeLessThan(1100).contains("leads nowhere"));
	}

}

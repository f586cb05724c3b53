package dev.formwork.constraint.check;

import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

import static org.assertj.core.api.Assertions.assertThat;

/** A backtick stands for a quote. */
class SchemaReviewTest {

	private static Reply post(String body) {
		return TestServer.scripted().post("/v1/schemas/check", body.replace('`', '"'));
	}

	private static String quoted(String text) {
		return StringNode.valueOf(text.replace('`', '"')).toString();
	}

	private static JsonNode result(String schema, String text) {
		return post(
				"{`schema`:" + schema + ",`constraints`:{`property_order`:`schema`},`texts`:[" + quoted(text) + "]}")
			.json()
			.at("/results/0");
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', quoteCharacter = '§',
			textBlock = """
					{`type`:`float`}                                   ; /type               ; is read as "number"
					{`type`:`object`,`requierd`:[`a`]}                 ; /requierd           ; Did you mean 'required'?
					{`items`:{`maxlength`:3}}                          ; /items/maxlength    ; 'maxLength'
					{`type`:`array`,`min_items`:3}                     ; /min_items          ; 'minItems'
					{`type`:`object`,`ref`:`#`}                        ; /ref                ; '$ref'
					{`type`:`string`,`format`:`datetime`}              ; /format             ; 'date-time'
					{`type`:`string`,`format`:`url`}                   ; /format             ; 'uri'
					{`properties`:{`a`:{},`a`:{}}}                     ; /properties/a       ; repeated
					{`anyOf`:[true,{`minimum`:1.5,`minimum`:2}]}       ; /anyOf/1/minimum    ; repeated
					{`properties`:{`a`:{`type`:`integer`,`minimum`:2,`maximum`:1}}} ; /properties/a ; never be written
					{`items`:{`properties`:{`a`:{`type`:`string`,`enum`:[1]},`b`:{}}}} ; /items/properties/a ; never be written
					{`allOf`:[{`properties`:{`a`:{}},`additionalProperties`:false},{`properties`:{`b`:{}}}]} ; /allOf/1/properties/b ; never be written
					{`properties`:{`ab`:{},`c`:{}},`propertyNames`:{`maxLength`:1}} ; /properties/ab ; never be written
					{`type`:`array`,`properties`:{`a`:{}}}             ; /properties/a       ; never be written
					{`name`:`n`,`schema`:{`type`:`object`}}            ; §§                  ; under 'schema'
					{`response_format`:{`type`:`json_schema`}}         ; §§                  ; wrapper
					{`name`:`n`,`description`:`d`,`parameters`:{}}     ; §§                  ; under 'parameters'
					{`city`:{`type`:`string`}}                         ; §§                  ; belong under 'properties'
					{`$schema`:`draft-07`,`type`:`string`,`nullable`:true} ; /nullable       ; with $schema
					{`$schema`:`draft-04`,`type`:`integer`,`const`:1}  ; /const              ; does not have it
					{`pattern`:`^[:alpha:]+$`}                         ; /pattern            ; [[:alpha:]]
					""")
	void aNoteNamesThePlaceAndTheCause(String schema, String pointer, String detail) {
		for (String sent : List.of(schema, quoted(schema))) {
			Reply reply = post("{`schema`:" + sent + "}");
			assertThat(reply.json().path("notes")).as(reply.text()).singleElement().satisfies((note) -> {
				assertThat(note.get("pointer").asString()).isEqualTo(pointer);
				assertThat(note.get("detail").asString()).contains(detail);
			});
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "{}", "true", "{`title`:`Anything`}",
			"{`properties`:{`requierd`:{`format`:`int32`,`example`:1,`x-type`:1},`schema`:{`const`:{`maxlength`:1}}}}",
			"{`oneOf`:[{`properties`:{`a`:{`const`:1}},`required`:[`a`]},{`properties`:{`b`:{}},`additionalProperties`:false}]}",
			"{`properties`:{`next`:{`$ref`:`#`}},`not`:{`properties`:{`a`:false}}}" })
	void aSoundSchemaHasNoNotes(String schema) {
		assertThat(post("{`schema`:" + schema + "}").json().get("notes")).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', quoteCharacter = '§',
			textBlock = """
					{`anyOf`:[{`type`:`integer`,`maximum`:120},{`type`:`null`}]} ; 420 ; maximum ; 420 is more than the maximum, 120
					{`anyOf`:[{`type`:`integer`},{`type`:`null`}]}  ; `a`     ; type      ; "a" is not an integer or null
					{`exclusiveMinimum`:0.5}                        ; 0.5     ; exclusiveMinimum ; 0.5 is not more than the exclusive minimum, 0.5
					{`required`:[`born`]}                           ; {}      ; required  ; The required key 'born' is missing
					{`properties`:{`a`:{`enum`:[`x`,1]}}}           ; {`a`:2} ; enum      ; 2 is not one of "x", 1
					{`oneOf`:[{`const`:1},{`const`:2}]}             ; 3       ; const     ; 3 is not one of 1, 2
					{`additionalProperties`:false}                  ; {`a/b`:1} ; additionalProperties ; The key 'a/b' is not allowed (at /a~1b)
					{`maxLength`:1}                                 ; `😀😀`  ; maxLength ; "😀😀" has 2 characters, more than the maximum, 1
					{`minItems`:2}                                  ; [1]     ; minItems  ; The array has 1 item, fewer than the minimum, 2
					{`format`:`date`}                               ; `25.12` ; format    ; "25.12" does not have the format date
					{`pattern`:`^a`}                                ; `b`     ; pattern   ; "b" does not match the pattern ^a
					{`uniqueItems`:true}                            ; [1,1]   ; uniqueItems ; The array has the same item twice
					{`dependentRequired`:{`a`:[`b`]}}               ; {`a`:1} ; dependentRequired ; The key 'a' needs 'b' beside it
					{`propertyNames`:{`maxLength`:1}}               ; {`ab`:1} ; propertyNames ; The key 'ab' is not a name that propertyNames allows
					""")
	void anInvalidTextGetsItsKeywordAndASentence(String schema, String text, String keyword, String message) {
		JsonNode result = result(schema, text);
		assertThat(result.get("accepted").booleanValue()).isFalse();
		assertThat(result.get("valid").booleanValue()).isFalse();
		assertThat(result.get("keyword").asString()).isEqualTo(keyword);
		assertThat(result.get("message").asString()).startsWith(message);
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', quoteCharacter = '§', textBlock = """
			{`b`:1,`a`:1} ; property_order
			{`c`:1}       ; additional_properties
			§ {}§         ; whitespace
			{`a`:1.0}     ; spelling
			""")
	void aValidTextThatIsRejectedSaysWhatNarrowsTheGrammar(String text, String cause) {
		JsonNode result = result("{`properties`:{`a`:{`type`:`integer`},`b`:{}}}", text);
		assertThat(result.get("accepted").booleanValue()).isFalse();
		assertThat(result.get("valid").booleanValue()).isTrue();
		assertThat(result.has("keyword")).isFalse();
		assertThat(result.get("message").asString()).startsWith("Valid, but a model would not write it so: ")
			.contains(cause);
	}

	@Test
	void aRelaxedKeywordShowsInTheValidatorsVerdict() {
		JsonNode result = result("{`pattern`:`^(.)\\\\1$`}", "`ab`");
		assertThat(result.get("accepted").booleanValue()).isTrue();
		assertThat(result.get("valid").booleanValue()).isFalse();
		assertThat(result.get("keyword").asString()).isEqualTo("pattern");
	}

	@Test
	void aSchemasNumbersStayExact() {
		assertThat(result("{`maximum`:0.10000000000000000000001}", "0.10000000000000000000001").toString())
			.isEqualTo("{\"accepted\":true,\"valid\":true}");
	}

	@Test
	void badJsonGetsItsLineAndColumn() {
		String bad = "{\n  `a`: 1,\n  oops}";
		assertThat(result("{}", bad).get("message").asString())
			.startsWith("The text is not JSON at line 3, column 3: ");
		assertThat(post("{`schema`:" + quoted(bad) + "}").text()).contains("not JSON at line 3, column 3: ");
		assertThat(post("{`schema`:" + bad + "}").error(400, "invalid_json", null)).contains("at line 3, column 3: ");
		assertThat(post("{`schema`:{}}\n{}").error(400, "invalid_json", null)).contains("at line 2, column 1");
		assertThat(post("{`schema`:{`a`:[1,").error(400, "invalid_json", null)).contains("at line 1, column 19: ");
	}

}

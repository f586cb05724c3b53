package dev.formwork.generation.prompt;

import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;

class SchemaOutlineTest {

	@ParameterizedTest
	@CsvSource(delimiterString = "=>", quoteCharacter = '`',
			textBlock = """
					true => any
					{"type": ["string", "null"]} => string | null
					{"enum": ["a", 1, null]} => "a" | 1 | null
					{"const": {"a": 1}} => {"a":1}
					{"type": "object"} => object
					{"properties": {"a": {"type": "integer"}, "b": {}}, "required": ["b", "c"]} => {"a"?: integer, "b": any, "c": any}
					{"properties": {"say \\"hi\\"": false}} => {"say \\"hi\\""?: never}
					{"additionalProperties": {"type": "number"}} => {[key: string]: number}
					{"type": "object", "propertyNames": {"enum": ["x", "y"]}} => {[key: "x" | "y"]: any}
					{"items": {"type": "string"}} => [string, ...]
					{"prefixItems": [{"type": "number"}, {"type": "boolean"}]} => [number, boolean]
					{"items": [{"type": "number"}], "additionalItems": {"type": "string"}} => [number, string, ...]
					{"oneOf": [{"required": ["a"]}, {"type": "null"}]} => {"a": any} | null
					{"allOf": [{"required": ["a"]}], "anyOf": [{"required": ["b"]}, {"required": ["c"]}]} => {"a": any} & ({"b": any} | {"c": any})
					""")
	void shapes(String schema, String outline) {
		assertThat(text(schema)).isEqualTo(outline);
	}

	@ParameterizedTest
	@CsvSource(delimiterString = "=>", quoteCharacter = '`',
			textBlock = """
					{"type": ["integer", "null"], "minimum": 0, "exclusiveMaximum": 9} => integer (at least 0, less than 9) | null
					{"type": "number", "minimum": 1, "exclusiveMinimum": true, "maximum": 2, "exclusiveMaximum": false} => number (more than 1, at most 2)
					{"type": "string", "format": "date"} => string (date)
					{"type": "string", "pattern": "^%d$", "maxLength": 4} => string (matching /^%d$/, at most 4 characters)
					{"items": {"type": "string"}, "minItems": 2, "uniqueItems": true} => [string, ...] (at least 2 items, no repeats)
					{"items": {"type": "string"}, "uniqueItems": false} => [string, ...]
					""")
	void bounds(String schema, String outline) {
		assertThat(text(schema)).isEqualTo(outline);
	}

	@Test
	void theAuthorsNotesAreKeptButNotATitleThatRepeatsTheKey() {
		assertThat(
				text("""
						{"required": ["due_date", "n"], "properties": {
						  "due_date": {"title": "Due Date", "type": "string", "description": "When to pay", "examples": ["May"]},
						  "n": {"title": "Copies", "type": "integer", "default": 1}}}"""))
			.isEqualTo("""
					{"due_date": string /* When to pay; such as "May" */, "n": integer /* Copies; by default 1 */}""");
	}

	@Test
	void theRootsTitleIsKeptUnlessItIsTheNameOfAClass() {
		assertThat(text("{\"title\": \"BookTable\", \"type\": \"object\"}")).isEqualTo("object");
		assertThat(text("{\"title\": \"A booking\", \"type\": \"object\"}")).isEqualTo("object /* A booking */");
	}

	@Test
	void aDefinitionIsNamedOnlyIfItIsUsedAgain() {
		assertThat(text("""
				{"items": {"$ref": "#/$defs/Pet"}, "$defs": {"Kind": {"enum": ["cat", "dog"]},
				  "Pet": {"required": ["kind", "young"], "properties": {
				    "kind": {"$ref": "#/$defs/Kind"}, "young": {"items": {"$ref": "#/$defs/Pet"}}}}}}""")).isEqualTo("""
				[Pet, ...]
				Pet = {"kind": "cat" | "dog", "young": [Pet, ...]}""");
		assertThat(text("{\"items\": {\"$ref\": \"#\"}}")).isEqualTo("Answer = [Answer, ...]");
	}

	@Test
	void referencesUnderAKeyNamedRefDoNotMultiplyTheText() {
		String schema = IntStream.range(0, 9)
			.mapToObj(
					(i) -> """
							"d%d": {"$defs": {"other": {"$ref": "#/$defs/d%2$d"}},
							  "properties": {"$ref": {"prefixItems": [{"$ref": "#/$defs/d%2$d"}, {"$ref": "#/$defs/d%2$d"}]}}}"""
						.formatted(i, i + 1))
			.collect(Collectors.joining(", ", "{\"$ref\": \"#/$defs/d0\", \"$defs\": {\"d9\": true, ", "}}"));
		assertThat(text(schema)).hasSizeLessThan(schema.length());
	}

	@Test
	void itTellsHowAKeyMayBeDeclined() {
		assertThat(outline("{\"properties\": {\"a\": {\"type\": [\"string\", \"null\"]}}}"))
			.contains(new SchemaOutline("{\"a\": string | null}", true, false));
		assertThat(outline("{\"properties\": {\"a\": {\"type\": \"string\"}}}"))
			.contains(new SchemaOutline("{\"a\"?: string}", false, true));
		assertThat(outline("{\"properties\": {\"a\": {\"type\": \"string\"}}, \"required\": [\"a\"]}"))
			.contains(new SchemaOutline("{\"a\": string}", false, false));
	}

	@ParameterizedTest
	@ValueSource(strings = { "{\"items\": {\"not\": {\"const\": 1}}}", "{\"if\": {\"minimum\": 1}, \"then\": false}",
			"{\"properties\": {\"a\": {}, \"b\": {\"$ref\": \"#/properties/a\"}}}",
			"{\"items\": {\"$id\": \"inner\", \"items\": {\"$ref\": \"#\"}}}" })
	void whatAnOutlineCannotSayLeavesNoOutline(String schema) {
		assertThat(outline(schema)).isEmpty();
	}

	@Test
	void aVeryDeepSchemaHasNoOutline() {
		assertThat(outline("{\"items\": ".repeat(40) + "{}" + "}".repeat(40))).isEmpty();
	}

	private static String text(String schema) {
		return outline(schema).orElseThrow().text();
	}

	private static Optional<SchemaOutline> outline(String schema) {
		return SchemaOutline.of(JsonMapper.shared().readTree(schema));
	}

}

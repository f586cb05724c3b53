package dev.formwork.generation.prompt;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

import static dev.formwork.testing.Request.json;
import static org.assertj.core.api.Assertions.assertThat;

class FlatSchemaTest {

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{"type": ["string", "null"]}                                  | {"type": "string", "nullable": true}
					{"anyOf": [{"type": "string"}, {"type": "integer"}]}          | {"type": ["string", "integer"]}
					{"oneOf": [{"const": "a"}, {"enum": ["b", "a"]}]}             | {"type": "string", "enum": ["a", "b"]}
					{"items": {"$ref": "#/$defs/A"}, "$defs": {"A": {"const": 1}}} | {"type": "array", "items": {"type": "number", "enum": [1]}}
					{"allOf": [{"title": "b", "type": "string"}], "title": "a"}   | {"type": "string", "title": "a"}
					{"type": "object", "properties": {"a": {"$ref": "#"}}}        | {"type": "object", "properties": {"a": {"type": "object"}}}
					{"properties": {"$ref": true}}                                | {"type": "object", "properties": {"$ref": {}}}
					""")
	void aSchemaGetsATypeOfItsOwn(String schema, String flat) {
		assertThat(FlatSchema.of(json(schema))).isEqualTo(json(flat));
	}

	@Test
	void aUnionOfObjectsHasAllTheirKeysAndRequiresThoseInCommon() {
		assertThat(FlatSchema.of(json("""
				{"oneOf": [{"properties": {"kind": {"const": "cat"}, "lives": {}}, "required": ["kind", "lives"]},
				           {"properties": {"kind": {"const": "dog"}}, "required": ["kind"]}]}"""))).isEqualTo(json("""
				{"type": "object", "required": ["kind"],
				 "properties": {"kind": {"type": "string", "enum": ["cat", "dog"]}, "lives": {}}}"""));
	}

	@Test
	void referencesThatMultiplyStopBeingInlined() {
		ObjectNode schema = (ObjectNode) json("{\"$ref\": \"#/$defs/0\"}");
		for (int level = 0; level < 30; level++) {
			ObjectNode members = schema.withObject("/$defs").putObject("" + level).putObject("properties");
			for (int key = 0; key < 30; key++) {
				members.putObject("k" + key).put("$ref", "#/$defs/" + (level + 1));
			}
		}
		assertThat(FlatSchema.of(schema).toString()).hasSizeLessThan(100_000);
	}

}

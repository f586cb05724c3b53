package dev.formwork.schema;

/**
 * What a JSON object in a schema document stands for, which decides what its keys mean.
 * The key {@code type} is a keyword in a schema, a property's name under
 * {@code properties}, and plain data under {@code const}.
 */
enum ObjectRole {

	SCHEMA, SCHEMAS_BY_NAME, DATA;

	ObjectRole ofMember(String key) {
		return switch (this) {
			case DATA -> DATA;
			case SCHEMAS_BY_NAME -> SCHEMA;
			case SCHEMA -> switch (key) {
				case "enum", "const", "default", "examples" -> DATA;
				case "properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentSchemas",
						"dependentRequired" ->
					SCHEMAS_BY_NAME;
				default -> SCHEMA;
			};
		};
	}

}

package dev.formwork.testing;

/** Small schemas and documents that the tests of several routes share. */
public final class Samples {

	public static final String VALUES = """
			{"type": "object", "properties": {"values": {"type": "array", "items": {"type": "integer"}}},
			 "required": ["values"], "additionalProperties": false}""";

	public static final String CITY = """
			{"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}""";

	public static final String PARIS = "{\"city\":\"Paris\"}";

	/** The grammar cannot enforce its back-reference, so the validator decides. */
	public static final String DOUBLED = """
			{"type": "object", "properties": {"a": {"type": "string", "pattern": "^(.+)\\\\1$"}}, "required": ["a"]}""";

	public static final String IS_DOUBLED = "{\"a\":\"xyxy\"}";

	public static final String NOT_DOUBLED = "{\"a\":\"xyz\"}";

	private Samples() {
	}

	/** JSON from a text in which a backtick stands for a quote. */
	public static String q(String text) {
		return text.replace('`', '"');
	}

}

package dev.formwork.openai.chat;

/** The requests that Swagger UI offers. Each runs as it stands. */
final class ChatExamples {

	static final String EXTRACTION = """
			{"model": "default", "temperature": 0,
			 "messages": [{"role": "user", "content": "Extract the person: Ada Lovelace was born in London in 1815."}],
			 "response_format": {"type": "json_schema", "json_schema": {"name": "person", "schema": {
			   "type": "object", "required": ["name", "city", "year"],
			   "properties": {"name": {"type": "string"}, "city": {"type": "string"}, "year": {"type": "integer"}}}}}}
			""";

	static final String UNION = """
			{"model": "default", "temperature": 0,
			 "messages": [{"role": "user", "content": "Describe the shape: a circle of radius 3."}],
			 "response_format": {"type": "json_schema", "json_schema": {"name": "shape", "schema": {"anyOf": [
			   {"type": "object", "required": ["shape", "radius"],
			    "properties": {"shape": {"const": "circle"}, "radius": {"type": "number"}}},
			   {"type": "object", "required": ["shape", "side"],
			    "properties": {"shape": {"const": "square"}, "side": {"type": "number"}}}]}}}}
			""";

	static final String RECURSION = """
			{"model": "default", "temperature": 0, "max_tokens": 200,
			 "messages": [{"role": "user", "content": "Write this as a tree: the folder home holds docs and music."}],
			 "response_format": {"type": "json_schema", "json_schema": {"name": "folder", "schema": {
			   "type": "object", "required": ["name", "children"], "properties": {
			     "name": {"type": "string"}, "children": {"type": "array", "items": {"$ref": "#"}}}}}}}
			""";

	static final String TOOL_CALL = """
			{"model": "default", "temperature": 0, "tool_choice": "required", "parallel_tool_calls": false,
			 "messages": [{"role": "user", "content": "What is the weather in Oslo?"}],
			 "tools": [{"type": "function", "function": {"name": "get_weather", "description": "The weather in a city",
			   "parameters": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}}}}]}
			""";

	static final String GRAMMAR = """
			{"model": "default", "temperature": 0,
			 "messages": [{"role": "user", "content": "Write the sum of two and three, and its result."}],
			 "grammar": "root ::= number \\" + \\" number \\" = \\" number\\nnumber ::= [0-9]{1,3}"}
			""";

	private ChatExamples() {
	}

}

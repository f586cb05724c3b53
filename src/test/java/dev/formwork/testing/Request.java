package dev.formwork.testing;

import java.util.List;
import java.util.Map;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * An immutable request to one of the routes that generate. It is greedy by default.
 *
 * @param key the API key, or null for none
 */
public record Request(String path, ObjectNode body, String key) {

	private static final JsonMapper JSON = JsonMapper.builder()
		.enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	public Request(String path, ObjectNode body) {
		this(path, body, null);
	}

	public static JsonNode json(String text) {
		return JSON.readTree(text);
	}

	public static Request chat(Script script) {
		return chat(Run.of(script).tag());
	}

	public static Request chat(String userMessage) {
		return to("/v1/chat/completions").with("messages", List.of(Map.of("role", "user", "content", userMessage)));
	}

	public static Request response(Script script) {
		return to("/v1/responses").with("input", Run.of(script).tag());
	}

	/** In Anthropic's protocol. */
	public static Request message(Script script) {
		return chat(script).at("/v1/messages").with("max_tokens", 200);
	}

	public static Request completion(Object prompt) {
		return to("/v1/completions").with("prompt", prompt);
	}

	public Request at(String path) {
		return new Request(path, this.body, this.key);
	}

	/** Adds a message to those of a chat. */
	public Request then(String role, Object content) {
		ObjectNode copy = this.body.deepCopy();
		copy.withArrayProperty("messages").addObject().put("role", role).set("content", JSON.valueToTree(content));
		return new Request(this.path, copy, this.key);
	}

	private static Request to(String path) {
		return new Request(path, JSON.createObjectNode().put("model", "default").put("temperature", 0));
	}

	public Request with(String member, Object value) {
		return new Request(this.path, this.body.deepCopy().set(member, JSON.valueToTree(value)), this.key);
	}

	public Request key(String key) {
		return new Request(this.path, this.body, key);
	}

	public Request withJson(String member, String value) {
		return with(member, json(value));
	}

	public Request model(String id) {
		return with("model", id);
	}

	public Request schema(String schema) {
		return withJson("response_format", """
				{"type": "json_schema", "json_schema": {"name": "answer", "schema": %s}}""".formatted(schema));
	}

	public Request constraint(String member, Object value) {
		ObjectNode copy = this.body.deepCopy();
		copy.withObjectProperty("constraints").set(member, JSON.valueToTree(value));
		return new Request(this.path, copy, this.key);
	}

	/** Adds a tool, in the shape that chat completions have. */
	public Request tool(String name, String parameters) {
		ObjectNode copy = this.body.deepCopy();
		ObjectNode tool = copy.withArrayProperty("tools").addObject().put("type", "function");
		tool.putObject("function").put("name", name).set("parameters", json(parameters));
		return new Request(this.path, copy, this.key);
	}

	public Request streamed(boolean streamed) {
		return streamed ? with("stream", true).with("stream_options", Map.of("include_usage", true)) : this;
	}

}

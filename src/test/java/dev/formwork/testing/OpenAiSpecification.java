package dev.formwork.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Checks every reply that a test receives against OpenAI's {@code openapi.json}, if the
 * system property {@code openai.specification} gives its path.
 */
final class OpenAiSpecification {

	private static final String PATH = System.getProperty("openai.specification");

	private static final Map<String, String> SCHEMAS_BY_OBJECT = Map.of("chat.completion",
			"CreateChatCompletionResponse", "chat.completion.chunk", "CreateChatCompletionStreamResponse", "response",
			"Response", "list", "ListModelsResponse", "model", "Model");

	private static final Map<String, Schema> SCHEMAS = new ConcurrentHashMap<>();

	private OpenAiSpecification() {
	}

	static void check(JsonNode reply) {
		if (PATH == null) {
			return;
		}
		String name = reply.has("sequence_number") ? "ResponseStreamEvent"
				: reply.has("object") ? SCHEMAS_BY_OBJECT.get(reply.get("object").asString())
						: (reply.has("error") && !reply.has("type")) ? "ErrorResponse" : null;
		if (name != null) {
			assertThat(SCHEMAS.computeIfAbsent(name, OpenAiSpecification::load).validate(reply))
				.as("%s: %s", name, reply)
				.isEmpty();
		}
	}

	private static Schema load(String name) {
		ObjectNode root = JsonMapper.shared().createObjectNode().put("$ref", "#/components/schemas/" + name);
		JsonNode schemas = JsonMapper.shared().readTree(Path.of(PATH)).at("/components/schemas");
		upgrade(schemas);
		root.putObject("components").set("schemas", schemas);
		return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(root);
	}

	/** Rewrites OpenAPI 3.0's {@code nullable} as JSON Schema. */
	private static void upgrade(JsonNode node) {
		List.copyOf(node.values()).forEach(OpenAiSpecification::upgrade);
		if (node instanceof ObjectNode schema) {
			schema.remove(List.of("$recursiveAnchor", "$recursiveRef"));
			if (schema.path("nullable").booleanValue(false)) {
				ObjectNode plain = schema.without("nullable").deepCopy();
				schema.removeAll().putArray("anyOf").add(plain).addObject().put("type", "null");
			}
		}
	}

}

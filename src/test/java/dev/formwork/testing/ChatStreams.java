package dev.formwork.testing;

import java.nio.charset.StandardCharsets;
import java.util.List;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

import static org.assertj.core.api.Assertions.assertThat;

/** Joins a chat stream as clients do, and holds it to the rules that they rely on. */
final class ChatStreams {

	private ChatStreams() {
	}

	static JsonNode join(List<JsonNode> chunks) {
		if (chunks.getLast().has("error")) {
			return chunks.getLast();
		}
		ObjectNode reply = JsonNodeFactory.instance.objectNode();
		ArrayNode choices = reply.putArray("choices");
		for (JsonNode chunk : chunks) {
			assertThat(reply.has("usage")).as("a chunk after the usage").isFalse();
			assertThat(chunk.get("object").asString()).isEqualTo("chat.completion.chunk");
			assertThat(chunk.get("id")).isEqualTo(chunks.getFirst().get("id"));
			if (chunk.has("usage")) {
				assertThat(chunk.get("choices")).isEmpty();
				reply.set("usage", chunk.get("usage"));
			}
			chunk.get("choices").forEach((part) -> add(part, at(choices, part)));
		}
		assertThat(choices).allSatisfy((choice) -> {
			assertThat(choice.has("finish_reason")).as("a finish reason").isTrue();
			assertThat(choice.at("/message/role").asString()).isEqualTo("assistant");
		});
		return reply;
	}

	private static void add(JsonNode part, ObjectNode choice) {
		assertThat(choice.has("finish_reason")).as("a chunk after the finishing one").isFalse();
		ObjectNode message = choice.withObjectProperty("message");
		concatenate(part.get("delta"), message);
		for (JsonNode delta : part.at("/delta/tool_calls")) {
			ObjectNode call = at(message.withArrayProperty("tool_calls"), delta);
			concatenate(delta, call);
			String type = call.get("type").asString();
			assertThat(type).isIn("function", "custom");
			concatenate(delta.get(type), call.withObjectProperty(type));
		}
		part.at("/logprobs/content").forEach((logprob) -> choice.withArray("/logprobs/content").add(logprob));
		if (part.get("finish_reason").isString()) {
			choice.set("finish_reason", part.get("finish_reason"));
			if (part.has("constraint_report")) {
				choice.set("constraint_report", part.get("constraint_report"));
			}
		}
	}

	private static ObjectNode at(ArrayNode list, JsonNode indexed) {
		int index = indexed.get("index").intValue();
		assertThat(index).isLessThanOrEqualTo(list.size());
		return (index == list.size()) ? list.addObject() : (ObjectNode) list.get(index);
	}

	private static void concatenate(JsonNode delta, ObjectNode whole) {
		delta.forEachEntry((name, value) -> {
			if (value.isString()) {
				assertThat(StandardCharsets.UTF_8.newEncoder().canEncode(value.asString())).as("whole characters")
					.isTrue();
				whole.put(name, whole.path(name).asString("") + value.asString());
			}
		});
	}

}

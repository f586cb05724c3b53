package dev.formwork.testing;

import java.util.List;
import java.util.stream.Collectors;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Joins a stream in Anthropic's protocol into the message that it stands for, and checks
 * the order of its events.
 */
final class MessageStreams {

	private MessageStreams() {
	}

	static JsonNode join(List<JsonNode> events) {
		if (events.getLast().has("error")) {
			return events.getLast();
		}
		assertThat(events.stream()
			.map((event) -> event.get("type").asString() + " ")
			.collect(Collectors.joining())
			.replace("ping ", "")).matches(
					"message_start (content_block_start (content_block_delta )*content_block_stop )*message_delta message_stop ");
		ObjectNode message = (ObjectNode) events.getFirst().get("message").deepCopy();
		ArrayNode blocks = message.withArray("content");
		for (JsonNode event : events) {
			ObjectNode block = (ObjectNode) blocks.get(event.path("index").asInt(-1));
			switch (event.get("type").asString()) {
				case "content_block_start" ->
					blocks.insert(event.get("index").asInt(), event.get("content_block").deepCopy());
				case "content_block_delta" -> event.get("delta").forEachEntry((member, more) -> {
					if (!member.equals("type")) {
						block.put(member, block.path(member).asString("") + more.asString());
					}
				});
				case "content_block_stop" -> {
					if (block.path("partial_json").asString("").endsWith("}")) {
						block.set("input", Request.json(block.remove("partial_json").asString()));
					}
				}
				case "message_delta" -> message.setAll((ObjectNode) event.get("delta"))
					.setAll(((ObjectNode) event.deepCopy()).remove(List.of("type", "delta")));
				default -> {
				}
			}
		}
		return message;
	}

}

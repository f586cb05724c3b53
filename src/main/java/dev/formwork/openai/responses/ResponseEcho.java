package dev.formwork.openai.responses;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import dev.formwork.generation.Sampling;
import dev.formwork.openai.ResponseFormat;
import dev.formwork.openai.ToolDefinition;
import dev.formwork.protocol.ReasoningEffort;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

import static java.util.Objects.requireNonNullElse;

/**
 * Builds the initial response object, which repeats the request's settings and has no
 * output yet.
 */
final class ResponseEcho {

	private ResponseEcho() {
	}

	static ObjectNode of(String id, String model, ResponsesRequest request, Sampling sampling, boolean stored) {
		ObjectNode response = JsonNodeFactory.instance.objectNode()
			.put("id", id)
			.put("object", "response")
			.put("created_at", Instant.now().getEpochSecond())
			.put("model", model)
			.put("status", "in_progress")
			.putNull("error")
			.putNull("incomplete_details")
			.put("instructions", request.instructions())
			.put("max_output_tokens", request.maxOutputTokens())
			.put("temperature", sampling.temperature())
			.put("top_p", sampling.topP())
			.put("parallel_tool_calls", !Boolean.FALSE.equals(request.parallelToolCalls()))
			.put("store", stored)
			.put("truncation", request.truncates() ? "auto" : "disabled")
			.put("previous_response_id", request.previousResponseId());
		response.putArray("output");
		response.set("tool_choice", requireNonNullElse(JsonFields.present(request.toolChoice()),
				JsonNodeFactory.instance.stringNode("auto")));
		addTools(requireNonNullElse(request.tools(), List.of()), response.putArray("tools"));
		addFormat((request.text() != null) ? request.text().format() : null,
				response.putObject("text").putObject("format"));
		ReasoningEffort effort = request.reasoningEffort();
		response.putObject("reasoning").put("effort", (effort != null) ? effort.name().toLowerCase(Locale.ROOT) : null);
		Map<String, String> metadata = requireNonNullElse(request.metadata(), Map.of());
		metadata.forEach(response.putObject("metadata")::put);
		return response;
	}

	/** Hosted tools are left out, as they are from the prompt. */
	private static void addTools(List<ToolDefinition> tools, ArrayNode echo) {
		for (ToolDefinition tool : tools) {
			String type = requireNonNullElse(tool.type(), "function");
			ToolDefinition.FunctionDefinition function = tool.definition();
			ObjectNode entry = echo.objectNode().put("type", type).put("name", function.name());
			switch (type) {
				case "function" -> echo.add(entry.put("description", function.description())
					.put("strict", function.strict())
					.set("parameters", function.parameters()));
				case "custom" -> echo.add(entry.put("description", requireNonNullElse(tool.description(), ""))
					.set("format", requireNonNullElse(JsonFields.present(tool.format()),
							echo.objectNode().put("type", "text"))));
				case "namespace" -> echo.add(entry.put("description", requireNonNullElse(tool.description(), ""))
					.set("tools", tool.tools()));
				default -> {
				}
			}
		}
	}

	private static void addFormat(@Nullable ResponseFormat format, ObjectNode echo) {
		JsonNode schema = (format != null) ? format.sentSchema() : null;
		if (format == null || schema == null) {
			echo.put("type", (format != null) ? format.type().name().toLowerCase(Locale.ROOT) : "text");
			return;
		}
		echo.put("type", "json_schema")
			.put("name", requireNonNullElse(format.name(), "response"))
			.put("strict", format.strict())
			.set("schema", schema);
	}

}

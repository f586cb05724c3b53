package dev.formwork.deployment;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;

import dev.formwork.testing.Request;
import tools.jackson.databind.JsonNode;

/**
 * A chat completion, streamed or not.
 *
 * @param ending the finish reason, or else the status and the error's code
 */
record Answer(String id, String replica, String ending, String content) {

	/**
	 * Asks for an array whose length, and so the time it takes, is not up to the model.
	 */
	static Request digits(int count) {
		return Request.chat("Count.")
			.schema("""
					{"type": "array", "items": {"enum": [1, 2, 3]}, "minItems": %1$d, "maxItems": %1$d}"""
				.formatted(count))
			.constraint("whitespace", "compact")
			.constraint("describe_schema", false)
			.with("max_tokens", 4 * count + 100);
	}

	/** Goes on for longer than any test. */
	static Request endless() {
		return Request.chat("Go on.").with("max_tokens", 3_000_000).with("min_tokens", 3_000_000);
	}

	static Answer read(HttpResponse<InputStream> response) throws IOException {
		String text;
		try (InputStream body = response.body()) {
			text = new String(body.readAllBytes(), StandardCharsets.UTF_8);
		}
		List<JsonNode> parts = text.endsWith("data: [DONE]\n\n") ? text.lines()
			.filter((line) -> line.startsWith("data: {"))
			.map((line) -> Request.json(line.substring("data: ".length())))
			.toList() : List.of(Request.json(text));
		String ending = join(parts, "/choices/0/finish_reason");
		return new Answer(header(response, "x-request-id"), header(response, "x-formwork-replica"),
				ending.isEmpty() ? response.statusCode() + " " + join(parts, "/error/code") : ending,
				join(parts, "/choices/0/message/content") + join(parts, "/choices/0/delta/content"));
	}

	static String header(HttpResponse<?> response, String name) {
		return response.headers().firstValue(name).orElse("");
	}

	private static String join(List<JsonNode> parts, String pointer) {
		return parts.stream().map((part) -> part.at(pointer).stringValue("")).collect(Collectors.joining());
	}

	boolean hasAllOf(int digits) {
		return this.ending.equals("stop") && Request.json(this.content).size() == digits;
	}

}

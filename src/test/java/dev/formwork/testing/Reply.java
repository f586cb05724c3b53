package dev.formwork.testing;

import java.net.http.HttpHeaders;
import java.util.List;

import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A reply. A chat stream is also joined up into {@code json}, so that a test reads it as
 * it reads a blocking reply.
 *
 * @param events the data of a stream's events
 */
public record Reply(int status, HttpHeaders headers, String text, JsonNode json, List<JsonNode> events) {

	public String header(String name) {
		return this.headers.firstValue(name).orElse(null);
	}

	public JsonNode choice() {
		assertThat(this.json.has("choices")).as(this.text).isTrue();
		return this.json.at("/choices/0");
	}

	public String content() {
		return choice().at("/message/content").asString("");
	}

	public String reasoning() {
		return choice().at("/message/reasoning_content").asString("");
	}

	/** Each call as its name, a space and its arguments. */
	public List<String> calls() {
		return choice().at("/message/tool_calls")
			.valueStream()
			.map((call) -> call.at("/function/name").asString() + " " + call.at("/function/arguments").asString())
			.toList();
	}

	public String finishReason() {
		return choice().get("finish_reason").asString();
	}

	public JsonNode report() {
		return this.json.has("error") ? this.json.at("/error/constraint_report") : choice().path("constraint_report");
	}

	public boolean valid() {
		return report().get("valid").booleanValue();
	}

	/** Each fallback event as its type and, unless that is the root, its pointer. */
	public List<String> fallbacks() {
		return report().get("events")
			.valueStream()
			.map((event) -> (event.get("type").asString() + " " + event.get("pointer").asString()).strip())
			.toList();
	}

	public List<String> fallbackTypes() {
		return report().get("events").valueStream().map((event) -> event.get("type").asString()).distinct().toList();
	}

	public int usage(String pointer) {
		return this.json.at("/usage/" + pointer).intValue();
	}

	/** The logprob of every token, in every choice. */
	public double[] logprobs() {
		return this.json.findValues("logprob").stream().mapToDouble(JsonNode::asDouble).toArray();
	}

	/** Asserts an error in OpenAI's format, and returns its message. */
	public String error(int status, String code, String param) {
		JsonNode error = this.json.path("error");
		assertThat(this.status).as(this.text).isEqualTo(status);
		assertThat(error.propertyNames()).as(this.text).contains("message", "type", "param", "code");
		assertThat(error.get("code").asString()).as(this.text).isEqualTo(code);
		assertThat(error.get("param").stringValue(null)).as(this.text).isEqualTo(param);
		return error.get("message").asString();
	}

	public static void assertStopsWith(String content, Reply reply) {
		assertThat(reply.content()).isEqualTo(content);
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.valid()).isTrue();
	}

}

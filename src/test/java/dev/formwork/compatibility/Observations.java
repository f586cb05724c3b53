package dev.formwork.compatibility;

import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import tools.jackson.databind.JsonNode;

import org.springframework.util.StringUtils;

import static dev.formwork.testing.Script.says;
import static org.awaitility.Awaitility.await;

/**
 * The reply fields, headers and metrics that a server shows when it is taken through
 * every kind of reply. An object with a {@code type} has that in its path, as in
 * {@code output[]<message>.role}, since each type has fields of its own.
 */
final class Observations {

	private static final String STORY = """
			{"title": "Story", "type": "object", "required": ["story"], "properties": {"story": {"type": "string"}}}""";

	private static final String SHORT = "{\"story\":\"Paris\"}";

	private static final String LONG = "{\"story\":\"" + "word ".repeat(500) + "\"}";

	private static final String CALL = "<tool_call>\n{\"name\": \"save\", \"arguments\": " + SHORT + "}\n</tool_call>";

	private static final String THOUGHT = "<think>\nHello\n</think>\n\n";

	/** The grammar cannot enforce it, and the validator rejects {@link #SHORT}. */
	private static final String DOUBLED = """
			{"type": "object", "properties": {"story": {"type": "string", "pattern": "^(.+)\\\\1$"}}}""";

	private static final List<String> HEADERS = List.of("x-request-id", "x-formwork-replica", "x-should-retry");

	/** Fields that hold the client's own schema. */
	private static final Pattern OPAQUE = Pattern.compile(".*(<json_schema>\\.schema|<function>\\.parameters)");

	/** Spring's own health components, and all but two of the scripted models. */
	private static final Pattern INCIDENTAL = Pattern
		.compile(".* components\\.((?!model).*|models\\.details\\.(?!hermes|broken).*)");

	private final Set<String> lines = new TreeSet<>();

	private final TestServer server;

	private Observations(TestServer server) {
		this.server = server;
	}

	static Set<String> of(TestServer server) {
		Observations seen = new Observations(server);
		for (boolean streamed : List.of(false, true)) {
			seen.chat(streamed);
			seen.responses(streamed);
		}
		seen.modelsAndChecks();
		seen.errors();
		seen.stuckRequest();
		seen.actuator();
		seen.metrics();
		return seen.lines;
	}

	private void chat(boolean streamed) {
		for (Request request : List.of(Request.chat(says(THOUGHT + SHORT)).schema(STORY).with("enable_thinking", true),
				Request.chat(says(SHORT)).with("logprobs", true).with("top_logprobs", 2),
				Request.chat(says(CALL)).tool("save", STORY),
				Request.chat(says(LONG)).schema(STORY).with("max_tokens", 20),
				Request.chat(says(SHORT)).schema(DOUBLED))) {
			addGenerated("chat", this.server.send(request.model("hermes").streamed(streamed)));
		}
	}

	private void responses(boolean streamed) {
		String format = """
				{"format": {"type": "json_schema", "name": "story", "description": "A story", "schema": %s}}""";
		for (Request request : List.of(
				Request.response(says(THOUGHT + SHORT))
					.withJson("text", format.formatted(STORY))
					.with("reasoning", Map.of("effort", "high"))
					.with("instructions", "Tell it")
					.with("metadata", Map.of("key", "value")),
				Request.response(says(SHORT))
					.with("include", List.of("message.output_text.logprobs"))
					.with("top_logprobs", 2),
				Request.response(says(CALL))
					.withJson("tools",
							"""
									[{"type": "function", "name": "save", "description": "Saves", "parameters": %s}]"""
								.formatted(STORY)),
				Request.response(says(LONG)).withJson("text", format.formatted(STORY)).with("max_output_tokens", 20),
				Request.response(says(SHORT)).withJson("text", format.formatted(DOUBLED)))) {
			addGenerated("response", this.server.send(request.model("hermes").with("stream", streamed)));
		}
	}

	private void addGenerated(String name, Reply reply) {
		if (reply.events().isEmpty()) {
			add(name, reply);
		}
		reply.events().forEach((event) -> addFields("reply " + name + "-stream ", event));
	}

	private void modelsAndChecks() {
		add("models", this.server.get("/v1/models"));
		add("model", this.server.get("/v1/models/hermes"));
		add("schema-check", this.server.post("/v1/schemas/check", """
				{"schema": %s, "texts": ["{}", "[]"], "samples": 1, "seed": 1}""".formatted(DOUBLED)));
	}

	private void errors() {
		Request chat = Request.chat(says(SHORT));
		for (Request request : List.of(chat.model("unknown"), chat.model("broken"), chat.with("temperature", 9),
				chat.withJson("modalities", "[\"audio\"]"), chat.schema("{\"type\": 1}"), chat.schema("false"),
				chat.with("logit_bias", Map.of("9999999", 1)), Request.chat("word ".repeat(20_000)))) {
			add("chat", this.server.send(request));
		}
		add("chat", this.server.post(chat.path(), "{"));
		add("chat", this.server.get("/v1/unknown"));
		add("chat",
				this.server.send(HttpRequest.newBuilder(URI.create(this.server.url(chat.path())))
					.header("Content-Type", "text/plain")
					.POST(HttpRequest.BodyPublishers.ofString("{}"))));
	}

	/** A request that fights the mask shows every part of its detail. */
	private void stuckRequest() {
		Script fighting = says("{\"values\":[" + "7,".repeat(2000)).preferring("Hello").slowly(Duration.ofMillis(3));
		CompletableFuture<Reply> reply = this.server.sendAsync(Request.chat(Run.of(fighting).tag()).schema("""
				{"title": "Values", "type": "object", "required": ["values", "total"],
				 "properties": {"values": {"type": "array", "items": {"type": "integer"}}, "total": {}}}"""));
		Reply list = await().atMost(Duration.ofMinutes(1))
			.until(() -> this.server.get("/actuator/decoding"),
					(live) -> live.json().at("/requests/0/diagnosis").isObject()
							&& live.json().at("/requests/0/tokens_per_second").isNumber());
		add("decoding", list);
		String path = "/actuator/decoding/" + list.json().at("/requests/0/id").asString();
		add("decoding-request",
				await().atMost(Duration.ofMinutes(1))
					.until(() -> this.server.get(path),
							(detail) -> List.of("conflict", "latest", "position/subschemas/0")
								.stream()
								.allMatch((part) -> detail.json().at("/choices/0/" + part).isObject())));
		add("decoding-action", this.server.post(path, "{\"action\": \"finish\"}"));
		reply.join();
		add("decoding-request", await().atMost(Duration.ofMinutes(1))
			.until(() -> this.server.get(path), (detail) -> detail.json().path("outcome").isString()));
		add("decoding-action", this.server.post(path, "{\"action\": \"cancel\"}"));
		add("decoding-request", this.server.get("/actuator/decoding/unknown"));
	}

	private void actuator() {
		for (String name : List.of("fallbacks", "info", "health", "health/liveness", "health/readiness")) {
			add(name, this.server.get("/actuator/" + name));
		}
	}

	/** The values of labels are kept, but for those that depend on the settings. */
	private void metrics() {
		this.server.get("/actuator/prometheus")
			.text()
			.lines()
			.filter((line) -> line.startsWith("formwork_"))
			.map((line) -> line.substring(0, line.lastIndexOf(' ')).replaceAll("\\b(model|le)=\"[^\"]*\"", "$1"))
			.forEach(this::addMetric);
		this.server.get("/actuator/metrics")
			.json()
			.path("names")
			.valueStream()
			.map(JsonNode::asString)
			.filter((name) -> name.startsWith("formwork."))
			.forEach((name) -> this.lines.add("meter " + name));
	}

	/** One line for each label, so that a metric may gain labels. */
	private void addMetric(String series) {
		String[] nameAndLabels = StringUtils.tokenizeToStringArray(series, "{,}");
		this.lines.add("metric " + nameAndLabels[0]);
		for (int i = 1; i < nameAndLabels.length; i++) {
			this.lines.add("metric " + nameAndLabels[0] + " " + nameAndLabels[i]);
		}
	}

	private void add(String name, Reply reply) {
		JsonNode code = reply.json().at("/error/code");
		boolean refused = reply.status() >= 400 && code.isString();
		if (refused) {
			this.lines.add("error " + reply.status() + " " + code.asString());
		}
		String kind = refused ? name + "-error" : name;
		HEADERS.stream()
			.filter((header) -> reply.header(header) != null)
			.forEach((header) -> this.lines.add("header " + kind + " " + header));
		addFields("reply " + kind + " ", reply.json());
	}

	/** A field that is not null gets a second line, with its JSON type. */
	private void addFields(String path, JsonNode node) {
		node.valueStream().filter((_) -> node.isArray()).forEach((item) -> addField(path + "[]", item));
		boolean typed = node.path("type").isString() && !path.endsWith("error");
		String prefix = typed ? path + "<" + node.path("type").asString() + ">."
				: path.endsWith(" ") ? path : path + ".";
		node.properties().forEach((member) -> addField(prefix + member.getKey(), member.getValue()));
	}

	private void addField(String path, JsonNode value) {
		if (INCIDENTAL.matcher(path).matches()) {
			return;
		}
		this.lines.add(path);
		if (!value.isNull()) {
			this.lines.add(path + ": " + value.getNodeType().name().toLowerCase(Locale.ROOT));
		}
		if (!OPAQUE.matcher(path).matches()) {
			addFields(path, value);
		}
	}

}

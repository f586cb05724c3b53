package dev.formwork.openai;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Samples.VALUES;
import static org.assertj.core.api.Assertions.assertThat;

/** The smallest real model, over HTTP. */
class RealModelOverHttpTest {

	private static final String FRAMEWORKS = """
			{"type": "object", "required": ["frameworks"], "additionalProperties": false, "properties": {"frameworks": {
			  "type": "array", "items": {"type": "object", "required": ["name", "language"], "additionalProperties": false,
			    "properties": {"name": {"type": "string"}, "language": {"type": "string"}}}}}}""";

	private final TestServer server = TestServer.real();

	@Test
	void fortySevens() {
		JsonNode answer = bothWays(chat("Return a list containing the number 7 exactly 40 times.").schema(VALUES)
			.with("seed", 42)
			.with("max_tokens", 400));
		assertThat(answer.get("values")).isNotEmpty().allMatch((value) -> value.intValue() == 7);
	}

	@Test
	void threeFrameworks() {
		JsonNode answer = bothWays(
				chat("List three machine-learning frameworks and their programming languages.").schema(FRAMEWORKS)
					.with("max_tokens", 200));
		assertThat(answer.findValuesAsString("name")).containsAnyOf("TensorFlow", "PyTorch", "Scikit-learn", "Keras");
		assertThat(answer.findValuesAsString("language")).contains("Python");
	}

	@Test
	void anyJson() {
		JsonNode answer = bothWays(chat("Give the name and age of a person: Ada, 36.").with("max_tokens", 100)
			.withJson("response_format", "{\"type\": \"json_object\"}"));
		assertThat(answer.toString()).contains("\"Ada\"", "36");
	}

	private JsonNode bothWays(Request request) {
		CompletableFuture<Reply> streamed = this.server.sendAsync(request.streamed(true));
		Reply blocking = this.server.send(request);
		assertThat(blocking.valid()).as(blocking.text()).isTrue();
		assertThat(streamed.join().content()).isEqualTo(blocking.content());
		return json(blocking.content());
	}

	private List<JsonNode> examples(String path) {
		JsonNode route = this.server.get("/v3/api-docs").json().path("paths").path(path);
		return route.at("/post/requestBody/content/application~1json/examples")
			.valueStream()
			.map((example) -> example.path("value"))
			.toList();
	}

	@Test
	void swaggersExamplesRunAsTheyStand() {
		List<CompletableFuture<Reply>> replies = examples("/v1/chat/completions").stream()
			.map((example) -> this.server.sendAsync(new Request("/v1/chat/completions", (ObjectNode) example)))
			.toList();
		// So small a model nests the tree until its tokens run out, and is wound down.
		assertThat(replies).hasSize(5)
			.allSatisfy((reply) -> assertThat(reply.join().valid()).as(reply.join().text()).isTrue());
		assertThat(this.server.post("/v1/responses", examples("/v1/responses").getFirst().toString())
			.json()
			.at("/output/0/content/0/text")
			.asString()).contains("Paris");
		assertThat(this.server.post("/v1/decisions", examples("/v1/decisions").getFirst().toString())
			.json()
			.findValuesAsString("type")).containsExactly("predicate", "choice", "score");
		for (String path : List.of("/v1/messages", "/v1/messages/count_tokens", "/v1/completions",
				"/v1/responses/input_tokens", "/v1/grammars/check")) {
			assertThat(examples(path)).as(path)
				.isNotEmpty()
				.allSatisfy(
						(example) -> assertThat(this.server.post(path, example.toString()).status()).isEqualTo(200));
		}
	}

	@Test
	void batchingCachingAndPartialLogitsChangeNoToken() {
		List<Request> requests = IntStream.range(0, 4)
			.mapToObj((seed) -> chat("Name a framework, number " + seed / 2 + ".").schema(FRAMEWORKS)
				.with("temperature", 1)
				.with("seed", seed)
				.with("max_tokens", 40))
			.toList();
		List<Reply> fast = requests.stream()
			.map(this.server::sendAsync)
			.toList()
			.stream()
			.map(CompletableFuture::join)
			.toList();
		assertThat(fast).anyMatch((reply) -> reply.usage("prompt_tokens_details/cached_tokens") > 50);
		try (TestServer plain = TestServer.startReal("formwork.scheduler.prefix-cache=false",
				"formwork.scheduler.partial-logits=false")) {
			assertThat(requests).zipSatisfy(fast,
					(request, reply) -> assertThat(reply.choice()).isEqualTo(plain.send(request).choice()));
		}
	}

}

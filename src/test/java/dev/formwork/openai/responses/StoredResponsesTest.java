package dev.formwork.openai.responses;

import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Request.message;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class StoredResponsesTest {

	private static TestServer server;

	private final Run run = Run.of(says("Hello"));

	@BeforeAll
	static void start() {
		server = TestServer.start(new ScriptedModels(), "formwork.security.api-keys=one,two",
				"formwork.responses.max-size=100KB");
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	private Request first() {
		return response(Script.NOISE).with("input", this.run.tag()).key("one");
	}

	private static String idOf(Request request) {
		return server.send(request).json().get("id").asString();
	}

	private Request after(String id, String input) {
		return first().with("previous_response_id", id).with("input", input);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aResponseIsStoredUntilItIsDeleted(boolean streamed) {
		JsonNode response = server.send(first().with("stream", streamed).with("top_logprobs", 1)).json();
		String path = "/v1/responses/" + response.get("id").asString();
		assertThat(response.get("store").booleanValue()).isTrue();
		assertThat(server.send("GET", path, "one").json()).isEqualTo(response);
		assertThat(server.send("DELETE", path, "one").json().get("deleted").booleanValue()).isTrue();
		server.send("GET", path, "one").error(404, "response_not_found", null);
		server.send("DELETE", path, "one").error(404, "response_not_found", null);
	}

	@Test
	void aConversationGoesOnWithoutOldInstructionsAndOutlivesItsStart() {
		String first = idOf(first().with("instructions", "Be brief."));
		String second = idOf(after(first, "Second"));
		server.send("DELETE", "/v1/responses/" + first, "one");
		assertThat(server.send(after(second, "Third")).json().get("previous_response_id").asString()).isEqualTo(second);
		assertThat(this.run.prompt())
			.containsSubsequence(this.run.tag(), "assistant\nHello", "user\nSecond", "assistant\nHello", "user\nThird")
			.doesNotContain("brief");
	}

	@Test
	void anItemCanBeReferredToOnce() {
		Map<String, String> reference = Map.of("type", "item_reference", "id",
				server.send(first()).json().at("/output/0/id").asString());
		Map<String, String> question = Map.of("role", "user", "content", this.run.tag());
		server.send(first().with("input", List.of(question, reference, question)));
		assertThat(this.run.prompt()).contains("assistant\nHello");
		server.send(first().with("input", List.of(reference, reference))).error(400, "invalid_value", "input[1].id");
		server.send(first().with("input", List.of(reference)).key("two")).error(404, "item_not_found", "input[0].id");
	}

	@Test
	void noOtherKeyReachesIt() {
		String id = idOf(first());
		server.send("GET", "/v1/responses/" + id, "two").error(404, "response_not_found", null);
		server.send("DELETE", "/v1/responses/" + id, "two").error(404, "response_not_found", null);
		server.send(after(id, "More").key("two")).error(400, "previous_response_not_found", "previous_response_id");
		server.send("GET", "/v1/responses/" + id + ":input", "one").error(404, "response_not_found", null);
		assertThat(server.send("GET", "/v1/responses/" + id, "one").status()).isEqualTo(200);
	}

	@Test
	void storeFalseKeepsNothing() {
		server.send(after(idOf(first().with("store", false)), "More"))
			.error(400, "previous_response_not_found", "previous_response_id");
	}

	@Test
	void theOldestGoFirstAndOnlyTheirOwnKeyPushesThemOut() {
		String others = idOf(first().key("two"));
		Request large = first().with("input", this.run.tag() + "x".repeat(5000));
		String oldest = idOf(large);
		for (int i = 0; i < 20; i++) {
			assertThat(server.send(after(idOf(large), "More").with("store", false)).status()).isEqualTo(200);
		}
		server.send("GET", "/v1/responses/" + oldest, "one").error(404, "response_not_found", null);
		assertThat(server.send("GET", "/v1/responses/" + others, "two").status()).isEqualTo(200);
	}

	@Test
	void oneThatIsTooLargeFailsOnlyIfStoringWasAskedFor() {
		Request large = first().with("metadata", Map.of("padding", "x".repeat(30_000)));
		assertThat(server.send(large).json().get("store").booleanValue()).isFalse();
		assertThat(server.send(large.with("store", true)).error(413, "request_too_large", "store"))
			.contains("formwork.responses.max-size");
	}

	@Test
	void anthropicsHeaderOpensTheSameKeysAndItsRefusalHasItsShape() {
		Function<String, Reply> withKey = (key) -> server.send(server
			.post("/v1/messages", HttpRequest.BodyPublishers.ofString(message(says("Hello")).body().toString()))
			.header("x-api-key", key));
		assertThat(withKey.apply("two").status()).isEqualTo(200);
		Reply refused = withKey.apply("three");
		refused.error(401, "invalid_api_key", null);
		assertThat(refused.json().at("/error/type").asString()).isEqualTo("authentication_error");
	}

}

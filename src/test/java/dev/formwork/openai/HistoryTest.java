package dev.formwork.openai;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.formwork.InstalledTools;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ArrayNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What becomes of the messages that clients send, and of the names that they give to
 * models.
 */
class HistoryTest {

	private final TestServer server = TestServer.scripted();

	private final Run run = Run.of(says("Hello"));

	@Test
	void thinkingPartsAreReasoning() {
		this.server.send(chat(this.run.tag()).model("hermes")
			.then("assistant",
					json("[{\"type\": \"thinking\", \"thinking\": \"hm\"}, {\"type\": \"text\", \"text\": \"Hi.\"}]"))
			.then("assistant",
					json("[{\"type\": \"thinking\", \"thinking\": [{\"type\": \"text\", \"text\": \"so\"}]}]"))
			.then("user", "Bye"));
		assertThat(this.run.prompt()).contains("assistant\nHi. after hm<", "assistant\n after so<");
	}

	@Test
	void aUsersNameIsShownAndTheAssistantsIsNot() {
		this.server.send(chat("").withJson("messages",
				"""
						[{"role": "user", "name": "Ada", "content": "%s"}, {"role": "assistant", "name": "Bot", "content": "Hi."},
						 {"role": "function", "name": "clock", "content": "noon"}, {"role": "user", "name": 7, "content": "Bye"}]"""
					.formatted(this.run.tag())));
		assertThat(this.run.prompt()).contains("user\nAda: [script", "assistant\nHi.<", "The tool clock returned",
				"user\nBye<");
	}

	@Test
	void aTemplateThatInsistsOnAlternatingRolesGetsThem() {
		InstalledTools.require("chat-templates");
		Reply reply = this.server.send(chat(this.run.tag()).model("published/mistral_medium_3_5")
			.then("user", "Again")
			.then("developer", "Be brief."));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(this.run.prompt()).contains("Again", "Be brief.");
	}

	@Test
	void truncationLeavesOutTheOldestExchangesAndSaysSo() {
		Request request = chat("").with("messages", List.of(Map.of("role", "system", "content", this.run.tag())));
		for (int turn = 1; turn <= 6; turn++) {
			request = request.then("user", "Question " + turn).then("assistant", "x".repeat(5000));
		}
		request = request.then("user", "Paris").schema(CITY).constraint("fields", true).with("max_tokens", 20);
		this.server.send(request).error(400, "context_length_exceeded", "messages");
		Reply reply = this.server.send(request.with("truncation", "auto"));
		assertThat(reply.fallbackTypes()).contains("input_truncated");
		assertThat(this.run.prompt()).contains("Question 4", "Question 6", "Paris").doesNotContain("Question 3");
	}

	@Test
	void truncationKeepsTheQuestionAndEachResultsCall() {
		ArrayNode input = (ArrayNode) json("[{\"role\": \"user\", \"content\": \"" + this.run.tag() + "\"}]");
		for (int call = 1; call <= 6; call++) {
			input.addObject()
				.put("type", "function_call")
				.put("call_id", "c" + call)
				.put("name", "tool" + call)
				.put("arguments", "{}");
			input.addObject()
				.put("type", "function_call_output")
				.put("call_id", "c" + call)
				.put("output", "x".repeat(5000));
		}
		Request request = response(Script.NOISE).model("hermes")
			.with("input", input)
			.with("truncation", "auto")
			.with("max_output_tokens", 20);
		Reply reply = this.server.send(request);
		assertThat(reply.json().at("/constraint_report/events/0/detail").asString()).endsWith("6 of 13");
		assertThat(this.run.prompt()).contains("tool4", "for c4").doesNotContain("tool3", "for c3");
		assertThat(this.server.send(request.at("/v1/responses/input_tokens")).json().get("input_tokens").intValue())
			.isEqualTo(reply.usage("input_tokens"));
	}

	@Test
	void oneMessageThatIsTooLongIsNeverCut() {
		this.server.send(chat("x".repeat(20_000)).with("truncation", "auto"))
			.error(400, "context_length_exceeded", "messages");
	}

	@Test
	void ollamasFormatIsASchemaAndOtherFormatsAreIgnored() {
		Request request = chat(says(PARIS + " and more"));
		assertThat(Stream.of(json(CITY), "json")
			.map((format) -> this.server.send(request.with("format", format)).content())).containsOnly(PARIS);
		assertThat(this.server.send(request.with("format", "markdown")).content()).endsWith("and more");
	}

	@Test
	void aMissingRouteListsThoseThatExist() {
		assertThat(this.server.post("/v1/embeddings", "{}").error(404, "not_found", null))
			.contains("POST /v1/chat/completions", "POST /v1/messages/count_tokens", "DELETE /v1/responses/{id}",
					"GET /v1/models/{id}")
			.doesNotContain("admin");
	}

}

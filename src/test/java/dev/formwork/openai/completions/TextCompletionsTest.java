package dev.formwork.openai.completions;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Run;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Request.completion;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class TextCompletionsTest {

	private final TestServer server = TestServer.scripted();

	private static String text(Reply reply, int index) {
		List<JsonNode> parts = reply.events().isEmpty() ? List.of(reply.json()) : reply.events();
		return parts.stream()
			.flatMap((part) -> part.get("choices").valueStream())
			.filter((choice) -> choice.get("index").intValue() == index)
			.map((choice) -> choice.get("text").asString())
			.collect(Collectors.joining());
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void thePromptHasNoTemplateAndTheSchemaHolds(boolean streamed) {
		Run run = Run.of(says(PARIS + " and more"));
		Reply reply = this.server.send(completion(run.tag()).schema(CITY).streamed(streamed));
		assertThat(run.prompt()).isEqualTo(run.tag());
		assertThat(text(reply, 0)).isEqualTo(PARIS);
		assertThat(reply.text()).contains("\"finish_reason\":\"stop\"", "\"valid\":true", "\"prompt_tokens\":");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void eachPromptHasItsChoicesInOrder(boolean streamed) {
		List<String> prompts = List.of(Run.of(says("Hello")).tag(), Run.of(says("world")).tag());
		Reply reply = this.server.send(completion(prompts).with("n", 2).with("echo", true).streamed(streamed));
		assertThat(IntStream.range(0, 4).mapToObj((index) -> text(reply, index))).containsExactly(
				prompts.get(0) + "Hello", prompts.get(0) + "Hello", prompts.get(1) + "world", prompts.get(1) + "world");
	}

	@Test
	void tokenIdsGiveWhatTheirTextDoesAndFreeTextHasSixteenTokens() {
		Reply ofText = this.server.send(completion("Hello world").with("min_tokens", 100));
		assertThat(ofText.usage("completion_tokens")).isEqualTo(16);
		assertThat(text(
				this.server.send(completion(ScriptedModels.TOKENIZER.encode("Hello world")).with("min_tokens", 100)),
				0))
			.isEqualTo(text(ofText, 0));
	}

	@Test
	void reasoningIsTextLikeAnyOther() {
		assertThat(text(this.server.send(completion(Run.of(says("hm</think>Hello")).tag() + "<think>").model("hermes")),
				0))
			.isEqualTo("hm</think>Hello");
	}

	@Test
	void logprobsHaveThisRoutesForm() {
		String prompt = Run.of(says("Hello world")).tag();
		JsonNode logprobs = this.server.send(completion(prompt).with("logprobs", 2)).choice().get("logprobs");
		assertThat(logprobs.get("tokens")).isEqualTo(json("[\"Hello\", \" world\"]"));
		assertThat(logprobs.get("text_offset")).extracting(JsonNode::intValue)
			.containsExactly(prompt.length(), prompt.length() + 5);
		assertThat(logprobs.at("/top_logprobs/0")).hasSize(2);
		assertThat(logprobs.at("/top_logprobs/0/Hello")).isEqualTo(logprobs.at("/token_logprobs/0"));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			prompt  | null        | invalid_value
			prompt  | ["a", 1]    | invalid_value
			prompt  | ""          | invalid_messages
			prompt  | []          | invalid_messages
			prompt  | [99999999]  | invalid_messages
			suffix  | "end"       | unsupported_parameter
			best_of | 3           | unsupported_parameter
			""")
	void whatCannotBeDoneIsRefused(String field, String value, String code) {
		this.server.send(completion("Hello").withJson(field, value)).error(400, code, field);
	}

	@Test
	void promptsCountTowardsTheLimitOnChoices() {
		this.server.send(completion(Collections.nCopies(9, "Hello")).with("n", 2))
			.error(400, "invalid_value", "prompt");
	}

}

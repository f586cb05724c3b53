package dev.formwork.clients;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.http.StreamResponse;
import com.openai.errors.NotFoundException;
import com.openai.helpers.ChatCompletionAccumulator;
import com.openai.helpers.ResponseAccumulator;
import com.openai.models.chat.completions.ChatCompletion;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.chat.completions.ChatCompletionMessage;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import com.openai.models.chat.completions.ChatCompletionToolMessageParam;
import com.openai.models.responses.ResponseCreateParams;
import com.openai.models.responses.ResponseStreamEvent;
import dev.formwork.clients.Scenes.Person;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** It has a Surefire execution of its own: see the POM. */
@Tag("openai-java")
class OpenAiJavaTest {

	private final OpenAIClient client = OpenAIOkHttpClient.builder()
		.baseUrl(Scenes.baseUrl())
		.apiKey("unused")
		.responseValidation(true)
		.build();

	private static ChatCompletionCreateParams.Builder ask(String prompt) {
		return ChatCompletionCreateParams.builder().model(Scenes.MODEL).temperature(0).addUserMessage(prompt);
	}

	@Test
	void typedObject() {
		var completion = this.client.chat()
			.completions()
			.create(ask(Scenes.PERSON).responseFormat(Person.class).build());
		assertThat(completion.choices().getFirst().message().content()).contains(new Person(1815, "Ada"));
	}

	@Test
	void stream() {
		ChatCompletion completion = accumulate(ask(Scenes.GREETING));
		assertThat(completion.choices().getFirst().message().content()).contains("Hello world 😀");
		assertThat(completion.usage().orElseThrow().completionTokens()).isPositive();
	}

	@Test
	void toolRoundTrip() {
		ChatCompletionCreateParams.Builder request = ask(Scenes.WEATHER).addTool(Weather.class);
		ChatCompletionMessage message = accumulate(request).choices().getFirst().message();
		var call = message.toolCalls().orElseThrow().getFirst().asFunction();
		request.addMessage(message)
			.addMessage(ChatCompletionToolMessageParam.builder()
				.toolCallId(call.id())
				.content("Sunny in " + call.function().arguments(Weather.class).city())
				.build());
		assertThat(this.client.chat().completions().create(request.build()).choices().getFirst().message().content())
			.contains("It is sunny.");
	}

	@Test
	void typedResponseFromAStream() {
		var request = ResponseCreateParams.builder()
			.model(Scenes.MODEL)
			.temperature(0)
			.input(Scenes.PERSON)
			.text(Person.class)
			.build();
		ResponseAccumulator accumulator = ResponseAccumulator.create();
		try (StreamResponse<ResponseStreamEvent> stream = this.client.responses().createStreaming(request)) {
			stream.stream().forEach(accumulator::accumulate);
		}
		assertThat(
				accumulator.response(Person.class).output().getFirst().asMessage().content().getFirst().asOutputText())
			.isEqualTo(new Person(1815, "Ada"));
	}

	@Test
	void models() {
		assertThat(this.client.models().retrieve("acme/unused").id()).isEqualTo("acme/unused");
		assertThatThrownBy(() -> this.client.models().retrieve("gpt-4o")).isInstanceOf(NotFoundException.class)
			.hasMessageContaining("formwork.models");
	}

	private ChatCompletion accumulate(ChatCompletionCreateParams.Builder request) {
		ChatCompletionAccumulator accumulator = ChatCompletionAccumulator.create();
		ChatCompletionCreateParams withUsage = request.build()
			.toBuilder()
			.streamOptions(ChatCompletionStreamOptions.builder().includeUsage(true).build())
			.build();
		try (StreamResponse<ChatCompletionChunk> stream = this.client.chat().completions().createStreaming(withUsage)) {
			stream.stream().forEach(accumulator::accumulate);
		}
		return accumulator.chatCompletion();
	}

	record Weather(String city) {
	}

}

package dev.formwork.clients;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

import dev.formwork.clients.Scenes.Person;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class LangChain4jTest {

	private final Assistant assistant = AiServices.builder(Assistant.class)
		.chatModel(OpenAiChatModel.builder()
			.baseUrl(Scenes.baseUrl())
			.modelName(Scenes.MODEL)
			.temperature(0.0)
			.supportedCapabilities(Capability.RESPONSE_FORMAT_JSON_SCHEMA)
			.build())
		.streamingChatModel(OpenAiStreamingChatModel.builder()
			.baseUrl(Scenes.baseUrl())
			.modelName(Scenes.MODEL)
			.temperature(0.0)
			.build())
		.tools(new Forecaster())
		.build();

	@Test
	void typedObject() {
		assertThat(this.assistant.person(Scenes.PERSON)).isEqualTo(new Person(1815, "Ada"));
	}

	@Test
	void stream() {
		assertThat(parts(Scenes.GREETING)).containsExactly("Hello", " world", " ", "😀");
	}

	@Test
	void toolRoundTrip() {
		assertThat(this.assistant.answer(Scenes.WEATHER)).isEqualTo("It is sunny.");
		assertThat(String.join("", parts(Scenes.WEATHER))).isEqualTo("It is sunny.");
	}

	private List<String> parts(String prompt) {
		List<String> parts = new CopyOnWriteArrayList<>();
		CompletableFuture<List<String>> done = new CompletableFuture<>();
		this.assistant.stream(prompt)
			.onPartialResponse(parts::add)
			.onCompleteResponse((_) -> done.complete(parts))
			.onError(done::completeExceptionally)
			.start();
		return done.orTimeout(1, TimeUnit.MINUTES).join();
	}

	interface Assistant {

		Person person(String prompt);

		String answer(String prompt);

		TokenStream stream(String prompt);

	}

	static class Forecaster {

		@Tool(name = "Weather", value = "The weather in a city")
		String weather(String city) {
			return "Sunny in " + city;
		}

	}

}

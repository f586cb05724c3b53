package dev.formwork.clients;

import java.util.List;
import java.util.stream.Collectors;

import dev.formwork.clients.Scenes.Person;
import org.junit.jupiter.api.Test;

import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.tool.annotation.Tool;

import static org.assertj.core.api.Assertions.assertThat;

class SpringAiTest {

	private final ChatClient client = ChatClient.create(OpenAiChatModel.builder()
		.options(OpenAiChatOptions.builder()
			.baseUrl(Scenes.baseUrl())
			.apiKey("unused")
			.model(Scenes.MODEL)
			.temperature(0.0)
			.build())
		.build());

	@Test
	void typedObject() {
		Person person = this.client.prompt(Scenes.PERSON)
			.call()
			.entity(Person.class, (spec) -> spec.useProviderStructuredOutput());
		assertThat(person).isEqualTo(new Person(1815, "Ada"));
	}

	@Test
	void stream() {
		List<String> parts = this.client.prompt(Scenes.GREETING).stream().content().collectList().block();
		assertThat(parts).containsExactly("Hello", " world", " ", "😀");
	}

	@Test
	void toolRoundTrip() {
		assertThat(this.client.prompt(Scenes.WEATHER).tools(new Forecaster()).call().content())
			.isEqualTo("It is sunny.");
		assertThat(this.client.prompt(Scenes.WEATHER)
			.tools(new Forecaster())
			.stream()
			.content()
			.collect(Collectors.joining())
			.block()).isEqualTo("It is sunny.");
	}

	static class Forecaster {

		@Tool(name = "Weather", description = "The weather in a city")
		String weather(String city) {
			return "Sunny in " + city;
		}

	}

}

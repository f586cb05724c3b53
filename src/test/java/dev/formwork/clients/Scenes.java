package dev.formwork.clients;

import dev.formwork.testing.Run;
import dev.formwork.testing.TestServer;

import static dev.formwork.testing.Script.says;

/**
 * What the scripted model does for each client. The values are prompts that select it.
 */
final class Scenes {

	static final String MODEL = "hermes";

	/** Its keys are in the order in which every client's schema declares them. */
	static final String PERSON = Run.of(says("{\"born\":1815,\"name\":\"Ada\"} and more")).tag();

	static final String GREETING = Run.of(says("Hello world 😀")).tag();

	/** Calls the tool, and then repeats its result. */
	static final String WEATHER = Run
		.of((turn) -> says(turn.prompt().contains("Sunny in Oslo") ? "It is sunny."
				: "<tool_call>\n{\"name\": \"Weather\", \"arguments\": {\"city\":\"Oslo\"}}\n</tool_call>")
			.rank(turn))
		.tag();

	private Scenes() {
	}

	static String baseUrl() {
		return TestServer.scripted().url("/v1");
	}

	record Person(int born, String name) {
	}

}

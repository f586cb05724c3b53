package dev.formwork.generation;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.formwork.settings.BadSettingException;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

import org.springframework.core.env.StandardEnvironment;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ModelNamesTest {

	@ParameterizedTest
	@CsvSource({ "HERMES, hermes", "qwen3, published/qwen3", "Published/Qwen3, published/qwen3",
			"local, /models/local" })
	void aModelAnswersWithoutItsOwnerAndInAnyCase(String name, String id) {
		assertThat(TestServer.scripted().bean(ServedModels.class).resolve(name)).isEqualTo(id);
	}

	@Test
	void aNameThatFitsTwoModelsFitsNeither() {
		ModelNames names = new ModelNames(new AliasProperties(Map.of()), new StandardEnvironment(),
				new ScriptedModels());
		List<String> ids = List.of("one/Model", "two/model");
		assertThat(names.find("model", ids)).isEmpty();
		assertThat(names.find("one/model", ids)).contains("one/Model");
	}

	@Test
	void aliasesAreResolvedAndListedWithTheirContext() {
		try (TestServer server = TestServer.start(new ScriptedModels(), "formwork.aliases.gpt-4.1=hermes",
				"formwork.aliases.llama3:8b=LLAMA", "formwork.aliases[acme/Big]=default",
				"formwork.aliases.*=mistral")) {
			assertThat(Stream.of("gpt-4.1", "llama3:8b", "acme/Big", "anything", "gemma", "default")
				.map((name) -> server.send(chat(says("Hello")).model(name)).json().get("model").asString()))
				.containsExactly("hermes", "llama", "plain", "mistral", "gemma", "plain");
			JsonNode listed = server.get("/v1/models").json().get("data");
			assertThat(listed.findValuesAsString("id")).endsWith("acme/Big", "gpt-4.1", "llama3:8b")
				.doesNotContain("llama38b", "*", "");
			assertThat(listed.get(listed.size() - 1).get("context_length").intValue())
				.isEqualTo(ScriptedNetwork.CONTEXT);
			server.post("/actuator/models", "{\"action\": \"unload\", \"model\": \"anything\"}")
				.error(404, "model_not_found", "model");
		}
	}

	@Test
	void anAliasOfAModelThatIsNotServedStopsTheStart() {
		assertThatThrownBy(() -> new ModelNames(new AliasProperties(Map.of("gpt-4o", "hermess")),
				new StandardEnvironment(), new ScriptedModels()))
			.isInstanceOf(BadSettingException.class)
			.hasMessageContaining("'hermess'");
	}

}

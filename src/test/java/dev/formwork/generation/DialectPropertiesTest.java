package dev.formwork.generation;

import java.util.List;

import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class DialectPropertiesTest {

	@Test
	void aNamedFormatReplacesTheDetectedOne() {
		try (TestServer server = TestServer.start(new ScriptedModels(), "formwork.dialect.calls=described,plain=hermes",
				"formwork.dialect.reasoning=hermes=none")) {
			Run run = Run.of(says("<tool_call>\n{\"name\": \"get\", \"arguments\": {}}\n</tool_call>"));
			assertThat(server.send(chat(run.tag()).tool("get", "{}")).calls()).containsExactly("get {}");
			assertThat(run.prompt()).containsSubsequence("<tools>", "get", "<tool_call>\n");
			Request described = chat(says("{\"name\": \"get\", \"arguments\": {}}")).model("mistral").tool("get", "{}");
			assertThat(server.send(described).calls()).containsExactly("get {}");
			Script thinks = says("<think>hm</think>Hello");
			assertThat(server.send(chat(thinks).model("hermes")).content()).isEqualTo("<think>hm</think>Hello");
			assertThat(server.send(chat(thinks)).reasoning()).isEqualTo("hm");
		}
	}

	@Test
	void aMistakeIsNamed() {
		assertThatThrownBy(() -> new DialectProperties(List.of("a/b=xml"), List.of(), true))
			.hasMessageContainingAll("formwork.dialect.calls", "a/b=xml", "qwen-xml");
		assertThatThrownBy(
				() -> new DialectProperties(List.of(), List.of("a/c=think"), true).requireServed(List.of("a/b")))
			.hasMessageContaining("'a/c', which is not served");
	}

}

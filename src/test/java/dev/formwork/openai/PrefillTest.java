package dev.formwork.openai;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.message;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class PrefillTest {

	private static final String PERSON = """
			{"type": "object", "required": ["name", "age"], "properties": {"name": {"type": ["string", "null"]}, "age": {"type": "integer", "maximum": 120}}}""";

	private static final String ADA = "{\"name\": \"Ada \\\"é\\\"\", \"age\": 36}";

	private final TestServer server = TestServer.scripted();

	private static Request continuing(Script script, String prefill) {
		return chat(script).then("assistant", prefill).with("continue_final_message", true);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void freeTextGoesOnFromThePrefill(boolean streamed) {
		assertThat(this.server.send(continuing(says("Hello world"), "Hello").streamed(streamed)).content())
			.isEqualTo(" world");
	}

	@Test
	void withoutTheFieldTheAssistantsTurnIsHistory() {
		assertThat(this.server.send(chat(says("Hello world")).then("assistant", "Hello")).content())
			.isEqualTo("Hello world");
	}

	@Test
	void aDocumentGoesOnFromEveryPlaceInIt() {
		for (int length = 0; length <= ADA.length(); length++) {
			Reply reply = this.server
				.send(continuing(says(ADA), ADA.substring(0, length)).schema(PERSON).constraint("fields", true));
			assertThat(reply.content()).isEqualTo(ADA.substring(length));
			assertThat(reply.finishReason()).isEqualTo("stop");
			assertThat(reply.valid()).isTrue();
			assertThat(reply.fallbacks()).isEmpty();
		}
	}

	@Test
	void theSchemaHoldsAcrossTheJoin() {
		Reply reply = this.server
			.send(continuing(says("{\"name\": null, \"age\": 360}"), "{\"name\": null, \"age\": 3").schema(PERSON));
		assertThat(reply.content()).isEqualTo("6}");
		assertThat(reply.fallbacks()).containsExactly("value_overruled /age");
	}

	@Test
	void aValueThatThePrefillBeginsIsNeverWithheld() {
		Script unsure = Script
			.weighs(Map.of("{\"name\": \"Bob\", \"age\": 1}", 0.51, "{\"name\": \"Bea\", \"age\": 1}", 0.49));
		Function<String, String> after = (prefill) -> prefill
				+ this.server.send(continuing(unsure, prefill).schema(PERSON).constraint("min_confidence", 0.9))
					.content();
		assertThat(after.apply("{\"name\":")).contains("null");
		assertThat(after.apply("{\"name\": \"B")).contains("Bob");
	}

	@Test
	void aChoiceGoesOnToo() {
		assertThat(this.server
			.send(continuing(says("negligible"), "neg").with("guided_choice", List.of("negative", "positive")))
			.content()).isEqualTo("ative");
	}

	@Test
	void aPrefillThatTheSchemaForbidsIsRefusedWithItsPlace() {
		assertThat(this.server.send(continuing(Script.NOISE, "{\"name\": 5").schema(PERSON))
			.error(400, "invalid_messages", "messages")).contains("after 9 characters");
		assertThat(this.server.send(continuing(Script.NOISE, "Well").tool("get", CITY).with("tool_choice", "required"))
			.error(400, "invalid_messages", "messages")).contains("tool call is required");
	}

	@Test
	void aCallMayFollowIt() {
		Reply reply = this.server.send(continuing(
				says("Hello world\n<tool_call>\n{\"name\": \"get\", \"arguments\": " + PARIS + "}\n</tool_call>"),
				"Hello")
			.model("hermes")
			.tool("get", CITY));
		assertThat(reply.content()).isEqualTo(" world");
		assertThat(reply.calls()).containsExactly("get " + PARIS);
	}

	@Test
	void itFollowsTheReasoningThatATemplateOpensAndHarmonysHeader() {
		assertThat(this.server
			.send(continuing(says("\n</think>\n\nHello world"), "Hello").model("hermes")
				.with("chat_template_kwargs", Map.of("opens_thinking", true)))
			.content()).isEqualTo(" world");
		assertThat(
				this.server.send(continuing(says("<|channel|>final<|message|>Hello world"), "Hello").model("harmony"))
					.content())
			.isEqualTo(" world");
	}

}

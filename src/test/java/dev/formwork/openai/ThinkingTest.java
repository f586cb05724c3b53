package dev.formwork.openai;

import java.util.List;
import java.util.Map;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class ThinkingTest {

	private static final String THOUGHT = "<think>\nIt is {\"x\": 1}.\n</think>\n\n";

	/** Reasons until it is stopped, and then answers. */
	private static final Script ENDLESS = (turn) -> {
		int end = turn.output().indexOf("</think>");
		says((end < 0) ? "<think>" + " word".repeat(5000) : turn.output().substring(0, end) + "</think>" + PARIS)
			.rank(turn);
	};

	private final TestServer server = TestServer.scripted();

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			enable_thinking      | true                      | false
			chat_template_kwargs | {"enable_thinking": true} | true
			reasoning_effort     | "high"                    | false
			""")
	void whenAskedTheModelReasonsAndTheContentIsJsonAlone(String field, String value, boolean streamed) {
		Reply reply = this.server
			.send(chat(says(THOUGHT + PARIS)).model("hermes").schema(CITY).withJson(field, value).streamed(streamed));
		assertStopsWith(PARIS, reply);
		assertThat(reply.reasoning()).isEqualTo("It is {\"x\": 1}.");
		assertThat(reply.usage("completion_tokens_details/reasoning_tokens")).isBetween(10,
				reply.usage("completion_tokens") - 5);
	}

	@Test
	void withASchemaThinkingIsOffUnlessAsked() {
		Run run = Run.of(says(PARIS).preferring("<think>"));
		Reply reply = this.server.send(chat(run.tag()).model("hermes").schema(CITY));
		assertStopsWith(PARIS, reply);
		assertThat(reply.choice().get("message").has("reasoning_content")).isFalse();
		assertThat(run.prompt()).endsWith("<think></think>");
	}

	@Test
	void withoutASchemaTheTemplatesDefaultHolds() {
		Run run = Run.of(says(THOUGHT + "Hello"));
		Reply reply = this.server.send(chat(run.tag()).model("hermes"));
		assertThat(List.of(reply.reasoning(), reply.content())).containsExactly("It is {\"x\": 1}.", "Hello");
		assertThat(run.prompt()).endsWith("assistant\n");
		assertThat(this.server.send(chat(run.tag()).model("hermes").with("reasoning_effort", "none")).reasoning())
			.isEmpty();
	}

	@Test
	void aModelThatMayThinkNeedNot() {
		assertStopsWith(PARIS,
				this.server.send(chat(says(PARIS)).model("hermes").schema(CITY).with("enable_thinking", true)));
	}

	@Test
	void theTemplateMayHaveOpenedTheReasoning() {
		Map<String, Boolean> opens = Map.of("opens_thinking", true);
		Reply reply = this.server.send(chat(says("hm</think>" + PARIS)).model("hermes")
			.schema(CITY)
			.with("chat_template_kwargs", opens)
			.with("enable_thinking", true));
		assertStopsWith(PARIS, reply);
		assertThat(reply.reasoning()).isEqualTo("hm");
		Reply unasked = this.server
			.send(chat(ENDLESS).model("hermes").schema(CITY).with("chat_template_kwargs", opens));
		assertStopsWith(PARIS, unasked);
		assertThat(unasked.reasoning()).isEmpty();
	}

	@Test
	void aModelThatNeverStopsThinkingIsMovedOnInTimeToAnswer() {
		Request request = chat(ENDLESS).model("hermes").schema(CITY).with("enable_thinking", true);
		for (int budget : List.of(18, 25, 100, 600)) {
			Reply reply = this.server.send(request.with("max_tokens", budget));
			assertStopsWith(PARIS, reply);
			assertThat(reply.usage("completion_tokens")).isLessThanOrEqualTo(budget);
		}
		assertThat(this.server.send(request.with("thinking_token_budget", 4)).reasoning()).isEqualTo(" word word word");
		assertThat(this.server.send(request.with("reasoning_effort", "minimal")).reasoning())
			.isEqualTo(" word".repeat(127));
	}

	@Test
	void aModelThatEndsInsideItsReasoningStillAnswers() {
		Script script = says("<think>hm</think>" + PARIS)
			.then((turn) -> turn.boost("<|im_end|>", turn.output().endsWith("hm") ? 200 : 0));
		assertStopsWith(PARIS,
				this.server.send(chat(script).model("hermes").schema(CITY).with("enable_thinking", true)));
	}

	@Test
	void reasoningMayLeadToACall() {
		Reply reply = this.server
			.send(chat(says(THOUGHT + "<tool_call>\n{\"name\": \"get\", \"arguments\": " + PARIS + "}\n</tool_call>"))
				.model("hermes")
				.tool("get", CITY)
				.with("enable_thinking", true));
		assertThat(reply.reasoning()).startsWith("It is");
		assertThat(reply.content()).isEmpty();
		assertThat(reply.calls()).containsExactly("get " + PARIS);
	}

	@ParameterizedTest
	@ValueSource(strings = { "auto", "required" })
	void markersNeedNotBeTokensOfTheirOwn(String toolChoice) {
		String call = "<tool_call>\n{\"name\": \"get\", \"arguments\": " + PARIS + "}\n</tool_call>";
		Reply reply = this.server.send(chat(says("<think>\n1 </ 2\n</think>\n\n" + call)).model("spelled-markers")
			.tool("get", CITY)
			.with("tool_choice", toolChoice)
			.with("enable_thinking", true)
			.streamed(true));
		assertThat(List.of(reply.reasoning(), reply.content())).containsExactly("1 </ 2", "");
		assertThat(reply.calls()).containsExactly("get " + PARIS);
	}

	@Test
	void gemmasChannelIsReasoningToo() {
		String thought = "<|channel>thought\nhm\n<channel|>";
		Reply answer = this.server
			.send(chat(says(thought + PARIS)).model("gemma").schema(CITY).with("enable_thinking", true));
		assertStopsWith(PARIS, answer);
		assertThat(answer.reasoning()).isEqualTo("hm");
		Reply call = this.server
			.send(chat(says(thought + "<|tool_call>call:get{city:<|\"|>Paris<|\"|>}<tool_call|>")).model("gemma")
				.tool("get", CITY)
				.with("tool_choice", "required")
				.with("enable_thinking", true));
		assertThat(call.reasoning()).isEqualTo("hm");
		assertThat(call.calls()).containsExactly("get " + PARIS);
	}

}

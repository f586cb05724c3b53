package dev.formwork.openai;

import java.util.List;

import dev.formwork.InstalledTools;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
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

/** gpt-oss's messages and channels. */
class HarmonyTest {

	private static final String ANALYSIS = "<|channel|>analysis<|message|>";

	private static final String NEXT = "<|end|><|start|>assistant";

	private static final String THOUGHT = ANALYSIS + "It is {\"x\": 1}." + NEXT;

	private static final String FINAL = "<|channel|>final<|message|>";

	/** Reasons until it is stopped, would then reason again, and answers. */
	private static final Script ENDLESS = (turn) -> {
		int end = turn.output().indexOf("<|end|>");
		says((end < 0) ? ANALYSIS + " word".repeat(5000) : turn.output().substring(0, end) + NEXT + FINAL + PARIS)
			.rank(turn);
		turn.boost("a", turn.output().endsWith("<|channel|>") ? 500 : 0);
	};

	private final TestServer server = TestServer.scripted();

	private static Request saying(String text) {
		return chat(says(text)).model("harmony");
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "<|end|>" })
	void analysisIsReasoningAndFinalIsContent(String end) {
		Reply reply = this.server.send(saying(THOUGHT + FINAL + "Hello" + end).streamed(true));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.reasoning()).isEqualTo("It is {\"x\": 1}.");
	}

	@ParameterizedTest
	@ValueSource(strings = { FINAL, "<|channel|>final <|constrain|>json<|message|>" })
	void aSchemaGovernsTheFinalChannelAlone(String header) {
		Reply reply = this.server
			.send(saying(THOUGHT + header + PARIS).schema(CITY).with("reasoning_effort", "low").streamed(true));
		assertStopsWith(PARIS, reply);
		assertThat(reply.reasoning()).isEqualTo("It is {\"x\": 1}.");
	}

	@ParameterizedTest
	@ValueSource(strings = { "<|channel|>commentary to=functions.get <|constrain|>json",
			"<|channel|>commentary to=functions.get<|constrain|>json", "<|channel|>commentary to=functions.get",
			"<|channel|>analysis to=functions.get json", " to=functions.get<|channel|>commentary json" })
	void aMessageWithARecipientIsACall(String header) {
		for (String choice : List.of("auto", "required")) {
			Reply reply = this.server.send(saying(THOUGHT + header + "<|message|>" + PARIS).tool("get", CITY)
				.tool("get_weather", CITY)
				.with("tool_choice", choice)
				.with("enable_thinking", true));
			assertThat(reply.calls()).containsExactly("get " + PARIS);
			assertThat(reply.reasoning()).startsWith("It is");
			assertThat(reply.finishReason()).isEqualTo("tool_calls");
		}
	}

	@Test
	void aPreambleIsContent() {
		String preamble = "<|channel|>commentary<|message|>One moment." + NEXT;
		Reply call = this.server
			.send(saying(preamble + "<|channel|>commentary to=functions.get<|message|>" + PARIS).tool("get", CITY));
		assertThat(call.content()).isEqualTo("One moment.");
		assertThat(call.calls()).containsExactly("get " + PARIS);
		assertStopsWith("One moment.\n\nHello", this.server.send(saying(preamble + FINAL + "Hello").tool("get", CITY)));
	}

	@Test
	void reasoningEndsAtItsBudgetAndInTimeToAnswer() {
		Request request = chat(ENDLESS).model("harmony").schema(CITY).with("enable_thinking", true);
		for (int budget : List.of(45, 60, 100, 600)) {
			Reply reply = this.server.send(request.with("max_tokens", budget));
			assertStopsWith(PARIS, reply);
			assertThat(reply.usage("completion_tokens")).isLessThanOrEqualTo(budget);
		}
		// The header takes ten of these tokens.
		assertThat(this.server.send(request.with("thinking_token_budget", 13)).reasoning())
			.isEqualTo(" word word word");
	}

	@Test
	void withASchemaThereIsNoAnalysisUnlessAsked() {
		Reply reply = this.server.send(saying(THOUGHT + FINAL + PARIS).schema(CITY));
		assertThat(reply.reasoning()).isEmpty();
		assertThat(reply.valid()).isTrue();
	}

	@ParameterizedTest
	@CsvSource({ ",medium", "none,low", "minimal,low", "medium,medium", "xhigh,high" })
	void theEffortReachesThePublishedTemplate(String effort, String level) {
		InstalledTools.require("chat-templates");
		Run run = Run.of(says(FINAL + "Hello"));
		Reply reply = this.server
			.send(chat(run.tag()).model(ScriptedModels.PUBLISHED + "gptoss").with("reasoning_effort", effort));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(run.prompt()).contains("Reasoning: " + level + "\n");
	}

}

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
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Samples.PARIS;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Calls in a JSON list after a tag, as Granite and SmolLM2-1.7B write them. */
class ListCallsTest {

	private static final String DAYS = "{\"properties\": {\"days\": {\"type\": \"integer\", \"maximum\": 9}}, \"required\": [\"days\"]}";

	private final TestServer server = TestServer.scripted();

	private static Request saying(String text) {
		return chat(says(text)).model("granite").tool("get", CITY).tool("put", CITY).tool("wait", DAYS);
	}

	private static String call(String arguments, String name) {
		return "{\"arguments\": " + arguments + ", \"name\": \"" + name + "\"}";
	}

	@ParameterizedTest
	@ValueSource(strings = { "<tool_call>[%s, %s]", "<|tool_call|>[%s, %s]", "<tool_call>[\n%s,\n%s\n]</tool_call>" })
	void theListMayHaveEitherTagAndEitherOrder(String list) {
		String text = list.formatted(call(PARIS, "put"), "{\"name\": \"wait\", \"arguments\": {\"days\":3}}");
		for (String choice : List.of("auto", "required")) {
			Reply reply = this.server.send(saying(text).with("tool_choice", choice).streamed(true));
			assertThat(reply.calls()).containsExactly("put " + PARIS, "wait {\"days\":3}");
			assertThat(reply.finishReason()).isEqualTo("tool_calls");
		}
	}

	@Test
	void theNameIsOneThatTheArgumentsFit() {
		Reply reply = this.server.send(saying("<tool_call>[" + call("{\"days\":3}", "get") + "]"));
		assertThat(reply.calls()).containsExactly("wait {\"days\":3}");
	}

	@Test
	void argumentsStreamOnceOnlyOneToolFitsThem() {
		Reply reply = this.server.send(saying("<tool_call>[" + call("{\"days\":3}", "wait") + "]").streamed(true));
		assertThat(reply.events())
			.filteredOn((chunk) -> !chunk.at("/choices/0/delta/tool_calls/0/function/arguments").asString("").isEmpty())
			.hasSizeGreaterThan(1);
	}

	@Test
	void anOverruledValueBelongsToItsOwnCall() {
		Script wantsThirty = (turn) -> says("<tool_call>[" + call(PARIS, "get") + ", "
				+ call(turn.output().contains(":3}") ? "{\"days\":3}" : "{\"days\":30}", "nap") + "]")
			.rank(turn);
		Reply reply = this.server
			.send(chat(wantsThirty).model("granite").tool("get", CITY).tool("wait", DAYS).tool("nap", DAYS));
		assertThat(reply.calls()).containsExactly("get " + PARIS, "nap {\"days\":3}");
		assertThat(reply.report().findValuesAsString("detail")).singleElement().asString().startsWith("Tool 'nap'");
	}

	@Test
	void theBudgetNeverLeavesACallWithoutItsName() {
		Request request = saying("<tool_call>[" + (call(PARIS, "put") + ", ").repeat(20));
		for (int budget = 50; budget < 90; budget++) {
			Reply reply = this.server.send(request.with("max_tokens", budget));
			assertThat(reply.calls()).isNotEmpty().containsOnly("put " + PARIS);
			assertThat(reply.valid()).isTrue();
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "<tool_call>[]", "<tool_call>[]</tool_call>" })
	void afterAnEmptyListTheModelAnswers(String list) {
		Script wouldEnd = says(list + "Hello")
			.then((turn) -> turn.boost("<|im_end|>", turn.output().equals(list) ? 200 : 0));
		assertStopsWith("Hello", this.server.send(chat(wouldEnd).model("granite").tool("get", CITY)));
		assertStopsWith(PARIS, this.server.send(saying(list + PARIS).schema(CITY)));
		assertThat(this.server.send(saying(list).with("tool_choice", "required").with("max_tokens", 80)).calls())
			.isNotEmpty();
	}

	@Test
	void graniteIsToldOfItsToolsBesideASystemMessage() {
		Run run = Run.of(says("Hello"));
		this.server.send(saying("").with("messages", List.of(Map.of("role", "system", "content", "Be brief."),
				Map.of("role", "user", "content", run.tag()))));
		assertThat(run.prompt()).containsSubsequence("Be brief.", "tools", "JSON list");
	}

	@Test
	void smolLm2IsShownTheFormatThatItWasTrainedOn() {
		Run run = Run.of(says("Hello"));
		this.server.send(chat(run.tag()).model("SmolLM2-1.7B").tool("get", CITY));
		assertThat(run.prompt()).containsSubsequence("<tools>[", "get", "]</tools>", "<tool_call>[", "]</tool_call>");
	}

}

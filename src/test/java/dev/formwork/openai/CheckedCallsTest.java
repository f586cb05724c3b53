package dev.formwork.openai;

import java.util.List;
import java.util.Map;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static dev.formwork.testing.Script.weighs;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A model that always calls, and shows its doubt only when it is reminded that it need
 * not.
 */
class CheckedCallsTest {

	private static final String CITY = "{\"properties\": {\"city\": {\"type\": \"string\"}}}";

	private static final String CALL = "<tool_call>[{\"arguments\": {\"city\":\"Paris\"}, \"name\": \"weather\"}]";

	private static final String CALLED = "weather {\"city\":\"Paris\"}";

	private final TestServer server = TestServer.scripted();

	private static Script doubting(double doubt) {
		return (turn) -> (turn.prompt().contains("none of the tools fits")
				? weighs(Map.of("<tool_call>[]", 1 - doubt, "Sorry", doubt / 2, "No", doubt / 2))
				: says(turn.prompt().contains("weather") ? CALL : "Shakespeare"))
			.rank(turn);
	}

	private static Request asking(double doubt) {
		return chat(doubting(doubt)).model("granite").tool("weather", CITY);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aDoubtedCallGivesWayToWordsAndIsReported(boolean streamed) {
		Reply reply = this.server.send(asking(0.3).streamed(streamed));
		assertThat(reply.calls()).isEmpty();
		assertThat(reply.content()).isEqualTo("Shakespeare");
		assertThat(reply.finishReason()).isEqualTo("stop");
		assertThat(reply.fallbackTypes()).containsExactly("tool_skipped");
		assertThat(reply.report().at("/events/0/probability").asDouble()).isEqualTo(0.3);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void anyOtherCallIsWrittenWithoutTheReminder(boolean streamed) {
		Reply reply = this.server.send(asking(0.2).streamed(streamed));
		assertThat(reply.calls()).containsExactly(CALLED);
		assertThat(reply.fallbackTypes()).isEmpty();
	}

	@Test
	void aReplyInWordsIsNotChecked() {
		Reply reply = this.server.send(chat(says("Hello")).model("granite").tool("weather", CITY));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(reply.fallbackTypes()).isEmpty();
	}

	@Test
	void everyChoiceFollowsTheVerdict() {
		Reply reply = this.server.send(asking(0.9).with("n", 3));
		assertThat(reply.json().findValuesAsString("content")).hasSize(3).containsOnly("Shakespeare");
	}

	@Test
	void aCallThatIsRequiredOrFollowsAResultIsNotChecked() {
		assertThat(this.server.send(asking(0.9).with("tool_choice", "required")).calls()).containsExactly(CALLED);
		Map<String, Object> call = Map.of("id", "1", "type", "function", "function",
				Map.of("name", "weather", "arguments", "{}"));
		List<Map<String, Object>> messages = List.of(Map.of("role", "user", "content", Run.of(doubting(0.9)).tag()),
				Map.of("role", "assistant", "tool_calls", List.of(call)),
				Map.of("role", "tool", "tool_call_id", "1", "content", "Which city?"));
		assertThat(this.server.send(asking(0.9).with("messages", messages)).calls()).containsExactly(CALLED);
	}

	@Test
	void aFamilyWhoseDoubtSaysLittleIsNotChecked() {
		Reply reply = this.server.send(asking(0.9).model("SmolLM2-1.7B"));
		assertThat(reply.calls()).containsExactly(CALLED);
	}

	@Test
	void aSettingSwitchesTheCheckOff() {
		try (TestServer unchecked = TestServer.start(new ScriptedModels(), "formwork.models=granite",
				"formwork.dialect.check-calls=false")) {
			assertThat(unchecked.send(asking(0.9)).calls()).containsExactly(CALLED);
		}
	}

}

package dev.formwork.openai;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.weighs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** {@code POST /v1/decisions}, on a model whose probabilities are known. */
class DecisionsTest {

	private static final Map<String, Double> MOSTLY_YES = Map.of("yes", 0.8, "no", 0.2);

	private final TestServer server = TestServer.scripted();

	private static Request decisions(Object input, List<?> questions) {
		return new Request("/v1/decisions", JsonNodeFactory.instance.objectNode()).model("default")
			.with("input", input)
			.with("questions", questions);
	}

	/** The script applies to the input. With no input, the model favours no label. */
	private static String tag(Script script) {
		return Run.of((turn) -> {
			if (!turn.prompt().contains("N/A")) {
				script.rank(turn);
				return;
			}
			String labels = turn.prompt().replaceAll("(?s).*only one of these: ([^<\n]*).*", "$1");
			weighs(Stream.of(labels.split(", ")).collect(Collectors.toMap((label) -> label, (_) -> 1.0))).rank(turn);
		}).tag();
	}

	private static Map<String, Object> predicate(Script script) {
		return Map.of("type", "predicate", "instructions", tag(script));
	}

	private static Map<String, Object> choice(Map<String, Double> labels, List<?> values) {
		return Map.of("type", "choice", "instructions", tag(weighs(labels)), "choices",
				values.stream().map((value) -> Map.of("value", value)).toList());
	}

	private JsonNode answers(Object input, Object... questions) {
		Reply reply = this.server.send(decisions(input, List.of(questions)));
		assertThat(reply.status()).as(reply.text()).isEqualTo(200);
		return reply.json().get("answers");
	}

	@Test
	void eachTypeHasItsAnswerInTheQuestionsOrder() {
		JsonNode answers = answers("A text",
				Map.of("type", "predicate", "name", "p", "instructions", tag(weighs(MOSTLY_YES))),
				choice(Map.of("card_lost", 0.3, "card", 0.3, "refund", 0.4), List.of("card_lost", "card", "refund")),
				Map.of("type", "score", "instructions", tag(weighs(Map.of("low", 0.1, "fair", 0.3, "high", 0.6))),
						"levels", List.of(Map.of("label", "low"), Map.of("label", "fair"), Map.of("label", "high"))));
		assertThat(answers).isEqualTo(json("""
				[{"type": "predicate", "name": "p", "probability": 0.8},
				 {"type": "choice", "name": null, "choice": "refund", "confidence": 0.4, "probabilities": [
				   {"value": "card_lost", "probability": 0.3}, {"value": "card", "probability": 0.3},
				   {"value": "refund", "probability": 0.4}]},
				 {"type": "score", "name": null, "score": 1.5, "confidence": 0.6, "probabilities": [
				   {"value": 0, "label": "low", "probability": 0.1}, {"value": 1, "label": "fair", "probability": 0.3},
				   {"value": 2, "label": "high", "probability": 0.6}]}]"""));
	}

	@Test
	void anyValuesCanBeChosenBetweenAndComeBackAsTheyWereSent() {
		String tooLong = "é😀".repeat(100);
		List<Object> values = List.of("true", true, "", " ", "a\"\\\n", tooLong + 1, tooLong + 2, "(3)");
		JsonNode answer = answers("A text", choice(Map.of("true (2)", 1.0), values)).get(0);
		assertThat(answer.get("choice")).isEqualTo(json("true"));
		assertThat(answer.get("probabilities").findValues("value"))
			.isEqualTo(List.copyOf(decisions(values, List.of()).body().get("input").values()));
	}

	@Test
	void theLongestListIsScoredWhole() {
		List<String> values = IntStream.range(0, 255).mapToObj((i) -> "v" + i).toList();
		JsonNode answer = answers("A text", choice(Map.of("v254", 0.6, "v25", 0.4), values)).get(0);
		assertThat(answer.get("choice").asString()).isEqualTo("v254");
		assertThat(answer.at("/probabilities/25/probability").asDouble()).isEqualTo(0.4);
		assertThat(answer.get("probabilities")).hasSize(255);
	}

	@Test
	void aModelThatWouldSayAnythingElseIsStillScored() {
		assertThat(answers("A text", predicate(weighs(Map.of("Well", 0.9, "yes", 0.03, "no", 0.07)))).get(0))
			.isEqualTo(json("{\"type\": \"predicate\", \"name\": null, \"probability\": 0.3}"));
	}

	@Test
	void aConversationIsShownAsATranscriptAndAQuestionWithItsDescriptions() {
		List<String> prompts = new CopyOnWriteArrayList<>();
		String tag = tag((turn) -> prompts.add(turn.prompt()));
		answers(json("""
				[{"role": "developer", "content": "Be strict."},
				 {"role": "user", "content": [{"type": "input_text", "text": "Find"},
				                              {"type": "input_json", "data": {"id": 7}}]},
				 {"type": "function_call", "call_id": "a", "name": "find", "arguments": "{}"},
				 {"type": "function_call_output", "call_id": "a", "output": "Lost"},
				 {"type": "custom_tool_call", "call_id": "b", "name": "run", "input": "ls"},
				 {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}]"""),
				Map.of("type", "choice", "instructions", tag, "choices",
						List.of(Map.of("value", "ok", "description", "All went well"), Map.of("value", "bad"))));
		assertThat(prompts.getFirst()).containsSubsequence("system", "Be strict.", """
				user: Find
				{"id":7}
				tool call a: find({})
				result of a: Lost
				tool call b: run(ls)
				assistant: No.""", "- ok: All went well\n", "ok, bad");
	}

	@Test
	void moreQuestionsThanRunAtOnceShareOneReadingOfTheInput() {
		try (TestServer own = TestServer.start(new ScriptedModels(), "formwork.limits.choices=3")) {
			ScriptedNetwork network = own.network("plain");
			List<Map<String, Object>> questions = IntStream.rangeClosed(1, 9)
				.mapToObj((i) -> predicate(weighs(Map.of("yes", i / 10.0, "no", 1 - i / 10.0))))
				.toList();
			int before = network.tokensRead.get();
			Reply reply = own.send(decisions("z".repeat(10_000), questions));
			assertThat(reply.json().findValuesAsString("probability")).containsExactly("0.1", "0.2", "0.3", "0.4",
					"0.5", "0.6", "0.7", "0.8", "0.9");
			assertThat(network.tokensRead.get() - before).isBetween(10_000, 13_000);
			assertThat(reply.usage("input_tokens")).isBetween(10_000, 11_000);
			await()
				.untilAsserted(() -> assertThat(own.bean(MeterRegistry.class).counter("formwork.prompt.tokens").count())
					.isEqualTo(reply.usage("input_tokens")));
			assertThat(own.get("/admin/requests/" + reply.header("x-request-id") + "?choice=8").text())
				.contains("/v1/decisions", "choice-8");
		}
	}

	@Test
	void aQuestionThatTimeRunsOutForIsRefusedAlone() {
		try (TestServer hurried = TestServer.start(new ScriptedModels(), "formwork.limits.choices=1",
				"formwork.limits.request-time=3s")) {
			Map<String, Object> slow = predicate(weighs(MOSTLY_YES).slowly(Duration.ofSeconds(3)));
			Map<String, Object> quick = predicate(weighs(MOSTLY_YES));
			assertThat(hurried.send(decisions("A text", List.of(quick, slow, quick))).json().findValuesAsString("type"))
				.containsExactly("predicate", "refusal", "refusal");
		}
	}

	@Test
	void aFaultIsAnErrorAndNoAnswer() {
		Script failing = (_) -> {
			throw new IllegalStateException("A fault in the pass");
		};
		this.server.send(decisions("A text", List.of(predicate(weighs(MOSTLY_YES)), predicate(failing))))
			.error(500, "engine_fault", null);
	}

	@Test
	void aQuestionThatDoesNotFitTheContextIsRefusedBeforeAnyIsAsked() {
		Run first = Run.of(weighs(MOSTLY_YES));
		List<Object> questions = new ArrayList<>(
				Collections.nCopies(40, Map.of("type", "predicate", "instructions", first.tag())));
		questions.add(Map.of("type", "predicate", "instructions", "z".repeat(ScriptedNetwork.CONTEXT)));
		this.server.send(decisions("A text", questions)).error(400, "context_length_exceeded", "input");
		assertThat(first.steps()).isZero();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					input     | null                                                       | input
					input     | []                                                         | input
					input     | [7]                                                        | input[0].role
					input     | [{"role": "user"}]                                         | input[0].content
					input     | [{"role": "tool", "content": ""}]                          | input[0].role
					input     | [{"role": "user", "content": [{"type": "input_json"}]}]    | input[0].content[0].data
					questions | []                                                         | questions
					questions | {}                                                         | questions
					questions | [null]                                                     | questions[0].type
					questions | [{"type": "rank", "instructions": ""}]                     | questions[0].type
					questions | [{"type": "predicate"}]                                    | questions[0].instructions
					questions | [{"type": "predicate", "instructions": "", "name": 1}]     | questions[0].name
					questions | [{"type": "score", "instructions": "", "levels": [{}, {}]}] | questions[0].levels[0].label
					questions | [{"type": "choice", "instructions": "", "choices": [{"value": "a"}]}] | questions[0].choices
					questions | [{"type": "choice", "instructions": "", "choices": [{"value": 1}, {}]}] | questions[0].choices[0].value
					questions | [{"type": "choice", "instructions": "", "choices": [{"value": "a"}, {"value": "a"}]}] | questions[0].choices[1].value
					""")
	void aMistakeIsNamed(String member, String value, String param) {
		this.server.send(decisions("A text", List.of(predicate(Script.NOISE))).withJson(member, value))
			.error(400, "invalid_value", param);
	}

	@Test
	void thereAreAtMost400Questions() {
		Map<String, Object> question = predicate(weighs(MOSTLY_YES));
		assertThat(answers("A text", Collections.nCopies(400, question).toArray())).hasSize(400);
		this.server.send(decisions("A text", Collections.nCopies(401, question)))
			.error(400, "invalid_value", "questions");
	}

}

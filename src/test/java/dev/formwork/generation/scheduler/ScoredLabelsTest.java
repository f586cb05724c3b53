package dev.formwork.generation.scheduler;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.weighs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

/** {@code labels: scored}, on a model whose probabilities are known. */
class ScoredLabelsTest {

	private static final String ANSWER = "{\"v\": \"%s\"}";

	private static final Map<String, Double> POOLED = Map.of("card_lost", 0.3, "card_found", 0.2, "card", 0.1, "refund",
			0.4);

	private static final Map<String, Double> EVEN = Map.of("card_lost", 1.0, "card_found", 1.0, "card", 1.0, "refund",
			1.0);

	private final TestServer server = TestServer.scripted();

	/** The model has one mind on a request's text, and another on the baseline. */
	private static Script labels(String format, Map<String, Double> onText, Map<String, Double> onBaseline) {
		return (turn) -> {
			Map<String, Double> texts = new HashMap<>();
			(isBaseline(turn.prompt()) ? onBaseline : onText)
				.forEach((label, weight) -> texts.put(format.formatted(label), weight));
			weighs(texts).rank(turn);
		};
	}

	private static boolean isBaseline(String prompt) {
		return prompt.contains("N/A");
	}

	/** The script's tag is in the schema, which is all that the baseline keeps. */
	private static String schema(Script script, Object labels) {
		return """
				{"type": "object", "description": "%s", "required": ["v"], "properties": {"v": {"enum": %s}}}"""
			.formatted(Run.of(script).tag(), JsonMapper.shared().writeValueAsString(labels));
	}

	private static Request scored(String text) {
		return chat(text).constraint("labels", "scored").constraint("fields", true);
	}

	private static Request request(Map<String, Double> onText, Map<String, Double> onBaseline) {
		return scored("A text").schema(schema(labels(ANSWER, onText, onBaseline), onBaseline.keySet()));
	}

	private static Map<String, Double> alternatives(Reply reply) {
		return reply.report()
			.at("/fields/0/alternatives")
			.valueStream()
			.collect(
					Collectors.toMap((one) -> one.get("value").asString(), (one) -> one.get("probability").asDouble()));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void theLikeliestWholeLabelWins(boolean streamed) {
		Request request = request(POOLED, EVEN).streamed(streamed);
		Reply reply = this.server.send(request);
		assertThat(reply.content()).isEqualTo(ANSWER.formatted("refund"));
		assertThat(alternatives(reply)).isEqualTo(POOLED);
		assertThat(reply.report().at("/fields/0/confidence").asDouble()).isEqualTo(0.4);
		assertThat(reply.fallbacks()).isEmpty();
		assertThat(this.server.send(request.constraint("labels", "sampled")).content())
			.isEqualTo(ANSWER.formatted("card_lost"));
	}

	@Test
	void aLabelThatBeginsAnotherCanWin() {
		assertThat(this.server.send(request(Map.of("card", 0.4, "card_lost", 0.3, "card_found", 0.3), EVEN)).content())
			.isEqualTo(ANSWER.formatted("card"));
	}

	@Test
	void whatTheModelSaysOfNoTextIsTakenForBias() {
		Request request = request(Map.of("first", 0.7, "second", 0.3), Map.of("first", 0.95, "second", 0.05));
		assertThat(this.server.send(request).content()).isEqualTo(ANSWER.formatted("second"));
	}

	@Test
	void noCorrectionOutweighsPlainEvidence() {
		Request request = request(Map.of("usual", 1.0, "rare", 1e-5), Map.of("usual", 1.0, "rare", 1e-12));
		assertThat(this.server.send(request).content()).isEqualTo(ANSWER.formatted("usual"));
	}

	@ParameterizedTest
	@CsvSource({ "no, no", "Other, Other", "not_spam, not_spam", "N/A, N/A", "normal, yes" })
	void denyingOfNoTextIsRightAndNoBias(String label, String winner) {
		Request request = request(Map.of(label, 0.7, "yes", 0.3), Map.of(label, 0.95, "yes", 0.05));
		assertThat(this.server.send(request).content()).isEqualTo(ANSWER.formatted(winner));
	}

	@Test
	void affirmingOfNoTextIsBias() {
		Request request = request(Map.of("yes", 0.7, "no", 0.3), Map.of("yes", 0.95, "no", 0.05));
		assertThat(this.server.send(request).content()).isEqualTo(ANSWER.formatted("no"));
	}

	@Test
	void argumentsAndPlainAnswersAreScoredAndCorrected() {
		Map<String, Double> onText = Map.of("first", 0.7, "second", 0.3);
		Map<String, Double> onBaseline = Map.of("first", 0.95, "second", 0.05);
		String call = "{\"name\": \"save\", \"arguments\": " + ANSWER + "}";
		Reply called = this.server.send(scored("A text").model("hermes")
			.tool("save",
					schema((turn) -> labels(
							isBaseline(turn.prompt()) ? call : "<tool_call>\n" + call + "\n</tool_call>", onText,
							onBaseline)
						.rank(turn), onText.keySet())));
		assertThat(called.calls()).containsExactly("save " + ANSWER.formatted("second"));
		String tag = Run.of(labels("%s", onText, onBaseline)).tag();
		Reply plain = this.server
			.send(scored("A text").with("structured_outputs", Map.of("choice", List.of("first", "second", tag))));
		assertThat(plain.content()).isEqualTo("second");
	}

	@Test
	void nullIsLeftToTheModel() {
		Script script = (turn) -> weighs(isBaseline(turn.prompt()) ? Map.of("{\"v\": null}", 1.0)
				: Map.of("{\"v\": null}", 0.6, ANSWER.formatted("a"), 0.4))
			.rank(turn);
		assertThat(this.server.send(scored("A text").schema(schema(script, new String[] { "a", "b", null }))).content())
			.isEqualTo("{\"v\": null}");
	}

	@Test
	void aTemperatureDrawsFromTheScores() {
		Reply reply = this.server.send(request(POOLED, EVEN).with("temperature", 1).with("seed", 1).with("n", 16));
		assertThat(reply.json().findValuesAsString("content").stream().distinct()).hasSizeGreaterThan(2);
	}

	@Test
	void anUnlistedValueIsReportedThoughAnotherPathWins() {
		Reply reply = this.server.send(request(Map.of("card_stolen", 0.8, "card_lost", 0.05, "refund", 0.15), EVEN));
		assertThat(reply.content()).isEqualTo(ANSWER.formatted("refund"));
		assertThat(reply.fallbacks()).containsExactly("value_overruled /v");
		assertThat(reply.report().findValue("wanted").asString()).isEqualTo("card_stolen");
		assertThat(reply.report().at("/fields/0/confidence").asDouble()).isEqualTo(0.15);
	}

	@Test
	void whatTheModelMakesOfALabelThatItWasLedIntoIsNoConflict() {
		Reply reply = this.server
			.send(request(Map.of("first", 0.7, "secret", 0.2, "second", 0.1), Map.of("first", 0.999, "second", 0.001)));
		assertThat(reply.content()).isEqualTo(ANSWER.formatted("second"));
		assertThat(reply.fallbacks()).isEmpty();
	}

	@Test
	void theBaselineIsScoredOnceForASchemaAndHasNoneOfTheMessages() {
		AtomicInteger rows = new AtomicInteger();
		Script counting = labels(ANSWER, POOLED, EVEN)
			.then((turn) -> rows.addAndGet(isBaseline(turn.prompt()) ? 1 : 0));
		Request request = scored("").schema(schema(
				counting.then(
						(turn) -> assertThat(turn.prompt().contains("secret")).isNotEqualTo(isBaseline(turn.prompt()))),
				EVEN.keySet()));
		// One row after the context, and one for each character.
		int once = 1 + String.join("", EVEN.keySet()).length();
		for (String text : List.of("A secret", "Another secret")) {
			Reply reply = this.server.send(request.with("n", 4)
				.with("messages",
						List.of(Map.of("role", "system", "content", text), Map.of("role", "user", "content", text))));
			assertThat(reply.content()).isEqualTo(ANSWER.formatted("refund"));
			assertThat(rows).hasValue(once);
		}
	}

	@Test
	void aLabelThatBeginsHopelesslyIsNotRead() {
		Set<String> read = ConcurrentHashMap.newKeySet();
		Script script = labels(ANSWER, Map.of("refund", 1.0), EVEN)
			.then((turn) -> read.add(isBaseline(turn.prompt()) ? "" : turn.output()));
		assertThat(this.server.send(scored("A text").schema(schema(script, EVEN.keySet()))).content())
			.isEqualTo(ANSWER.formatted("refund"));
		assertThat(read).anyMatch((text) -> text.endsWith("refun")).noneMatch((text) -> text.contains("card"));
	}

	@Test
	void aLongListIsScoredOverManyStepsInWhichOthersGoOn() {
		Map<String, Double> many = IntStream.range(100, 220)
			.boxed()
			.collect(Collectors.toMap((i) -> "label_" + i, (_) -> 1.0));
		Map<String, Double> onText = new HashMap<>(many);
		onText.put("label_219", 2.0);
		AtomicInteger rows = new AtomicInteger();
		AtomicInteger mostBetweenTokens = new AtomicInteger();
		Run other = Run.of((_) -> mostBetweenTokens.accumulateAndGet(rows.getAndSet(0), Math::max));
		CompletableFuture<Reply> writing = this.server
			.sendAsync(chat(other.tag()).with("min_tokens", 3000).with("max_tokens", 3000));
		await().until(() -> other.steps() > 0);
		Reply reply = this.server.send(scored("A text")
			.schema(schema(labels(ANSWER, onText, many).then((_) -> rows.incrementAndGet()), many.keySet())));
		writing.join();
		assertThat(reply.content()).isEqualTo(ANSWER.formatted("label_219"));
		assertThat(mostBetweenTokens.get()).isBetween(32, 64);
	}

	@Test
	void scoringSurvivesAFullBatchATightBudgetAndAFaultAndLeaksNoCache() {
		try (TestServer tight = TestServer.start(new ScriptedModels(), "formwork.scheduler.batch-size=3",
				"formwork.scheduler.kv-budget=1400KB", "formwork.scheduler.prefill-chunk=40",
				"formwork.scheduler.prefix-cache=false")) {
			Script failing = labels(ANSWER, POOLED, EVEN)
				.then((turn) -> assertThat(turn.output()).doesNotEndWith("_f"));
			CompletableFuture<Reply> failed = tight.sendAsync(scored("A text").schema(schema(failing, EVEN.keySet())));
			List<CompletableFuture<Reply>> replies = IntStream.range(0, 8)
				.mapToObj((_) -> tight.sendAsync(request(POOLED, EVEN).with("max_tokens", 30)))
				.toList();
			replies.forEach((reply) -> assertThat(alternatives(reply.join())).isEqualTo(POOLED));
			assertThat(failed.join().fallbackTypes()).contains("engine_fault");
			ScriptedNetwork network = tight.network("plain");
			await().untilAsserted(() -> assertThat(network.tokensCached).hasValue(0));
		}
	}

	@Test
	void eachItemOfAnArrayIsScoredAmongTheLabelsThatAreLeft() {
		String tag = Run
			.of((turn) -> weighs(isBaseline(turn.prompt()) ? Map.of("[\"ab\"]", 1.0, "[\"ac\"]", 1.0, "[\"d\"]", 1.0)
					: Map.of("[\"d\",\"ab\"]", 0.1, "[\"d\",\"ac\"]", 0.3, "[\"ab\"]", 0.3, "[\"ac\"]", 0.3))
				.rank(turn))
			.tag();
		Reply reply = this.server.send(scored("A text").schema("""
				{"type": "array", "description": "%s", "uniqueItems": true, "items": {"enum": ["ab", "ac", "d"]}}"""
			.formatted(tag)));
		assertThat(reply.content()).isEqualTo("[\"d\",\"ac\"]");
		assertThat(reply.report().findValues("confidence").stream().mapToDouble(JsonNode::asDouble).toArray())
			.containsExactly(new double[] { 0.4, 0.75 }, within(0.01));
	}

}

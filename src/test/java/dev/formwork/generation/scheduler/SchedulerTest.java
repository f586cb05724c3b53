package dev.formwork.generation.scheduler;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Batching, caching and their limits, against a server that has none of them. */
class SchedulerTest {

	private static final String PERSON = """
			{"type": "object", "required": ["first_name", "year_of_birth"], "properties": {
			  "first_name": {"type": "string", "maxLength": 12}, "year_of_birth": {"type": "integer", "minimum": 0, "maximum": 2100}}}""";

	private static final String FLAGS = "{\"type\": \"array\", \"items\": {\"type\": \"boolean\"}, \"minItems\": 9}";

	private static final int BUDGET_TOKENS = 1500;

	private static TestServer plain;

	private static TestServer small;

	private final TestServer server = TestServer.scripted();

	@BeforeAll
	static void start() {
		plain = TestServer.start(new ScriptedModels(), "formwork.scheduler.batch-size=1",
				"formwork.scheduler.prefix-cache=false", "formwork.scheduler.partial-logits=false",
				"formwork.scheduler.forced-tokens=false", "formwork.scheduler.prefill-chunk=100000");
		small = TestServer.start(new ScriptedModels(), "formwork.scheduler.kv-budget=" + BUDGET_TOKENS + "KB",
				"formwork.scheduler.prefill-chunk=40", "formwork.scheduler.forced-tokens=false",
				"formwork.admin.record-fields=false");
	}

	@AfterAll
	static void stop() {
		plain.close();
		small.close();
	}

	@Test
	void interleavedRequestsEqualTheirSoloResults() {
		List<Request> requests = new ArrayList<>();
		for (int seed = 0; seed < 18; seed++) {
			Request request = chat("A shared start. ".repeat(8) + seed / 2).with("temperature", 1)
				.with("seed", seed)
				.with("max_tokens", 90);
			requests.add(List.of(request, request.schema(PERSON), request.schema(FLAGS))
				.get(seed % 3)
				.streamed(seed % 2 == 0));
		}
		assertEqualToSolo(requests, small);
		assertThat(small.network("plain").largestBatch).hasValueGreaterThan(1);
		assertThat(small.network("plain").partialRows).hasValueGreaterThan(0);
		assertThat(plain.network("plain").largestBatch).hasValue(1);
		assertThat(plain.network("plain").partialRows).hasValue(0);
		await().untilAsserted(() -> assertThat(plain.network("plain").tokensCached).hasValue(0));
	}

	@Test
	void sequencesThatOutgrowTheBudgetWaitAndAreReadAnew() {
		int before = small.network("plain").tokensRead.get();
		List<Reply> replies = assertEqualToSolo(List.of(chat("Write on.").with("n", 4)
			.with("temperature", 1)
			.with("seed", 1)
			.with("min_tokens", 700)
			.with("max_tokens", 700)), small);
		assertThat(small.network("plain").tokensRead.get() - before)
			.isGreaterThan(replies.getFirst().usage("total_tokens") + 300);
		assertThat(small.network("plain").mostTokensCached).hasValueLessThanOrEqualTo(BUDGET_TOKENS);
	}

	private static List<Reply> assertEqualToSolo(List<Request> requests, TestServer batching) {
		List<Reply> replies = requests.stream()
			.map(batching::sendAsync)
			.toList()
			.stream()
			.map(CompletableFuture::join)
			.toList();
		for (int i = 0; i < requests.size(); i++) {
			assertThat(replies.get(i).json().get("choices")).isNotNull()
				.isEqualTo(plain.send(requests.get(i)).json().get("choices"));
		}
		return replies;
	}

	@Test
	void theContextIsWhatTheBudgetHolds() {
		assertThat(small.send(chat("x".repeat(BUDGET_TOKENS))).error(400, "context_length_exceeded", "messages"))
			.contains("holds " + BUDGET_TOKENS, "formwork.scheduler.kv-budget");
		Reply reply = small.send(chat("y".repeat(BUDGET_TOKENS - 50)).with("min_tokens", 999));
		assertThat(reply.finishReason()).isEqualTo("length");
		assertThat(reply.usage("total_tokens")).isEqualTo(BUDGET_TOKENS);
	}

	@Test
	void aLongPromptIsReadInChunksWhileOthersDecode() {
		TestServer server = small;
		Run decoding = Run.of(says(" word".repeat(900)).slowly(Duration.ofMillis(1)));
		AtomicInteger stepsAtPromptsEnd = new AtomicInteger();
		CompletableFuture<Reply> first = server.sendAsync(chat(decoding.tag()).model("hermes").with("max_tokens", 500));
		await().pollInterval(Duration.ofMillis(1)).until(() -> decoding.steps() > 0);
		int before = decoding.steps();
		Run reading = Run.of(says("").then((turn) -> stepsAtPromptsEnd.set(decoding.steps())));
		server.send(chat(reading.tag() + "z".repeat(600)).model("hermes").with("max_tokens", 1));
		first.join();
		assertThat(stepsAtPromptsEnd.get() - before).isGreaterThanOrEqualTo(600 / 40);
		assertThat(server.network("hermes").mostTokensInPass).hasValueLessThanOrEqualTo(40 + 16);
	}

	@Test
	void aRepeatedSystemPromptAndSchemaAreReadOnce() {
		Function<String, Request> asking = (question) -> chat("").model("llama")
			.schema(PERSON)
			.with("max_tokens", 60)
			.with("messages", List.of(Map.of("role", "system", "content", "Only this test says so."),
					Map.of("role", "user", "content", question)));
		assertThat(this.server.send(asking.apply("One")).usage("prompt_tokens_details/cached_tokens")).isLessThan(20);
		int before = this.server.network("llama").tokensRead.get();
		Reply second = this.server.send(asking.apply("Two"));
		int cached = second.usage("prompt_tokens_details/cached_tokens");
		assertThat(cached).isBetween(second.usage("prompt_tokens") - 20, second.usage("prompt_tokens") - 1);
		assertThat(this.server.network("llama").tokensRead.get() - before)
			.isLessThan(second.usage("total_tokens") - cached);
		assertThat(plain.send(asking.apply("One")).usage("prompt_tokens_details/cached_tokens")).isZero();
	}

	@Test
	void choicesShareOneReadingOfTheirPrompt() {
		this.server.send(chat(says("")).model("mistral"));
		int before = this.server.network("mistral").tokensRead.get();
		this.server.send(chat("q".repeat(1000)).model("mistral").with("n", 8).with("max_tokens", 1));
		assertThat(this.server.network("mistral").tokensRead.get() - before).isBetween(1000, 1100);
	}

	@ParameterizedTest
	@ValueSource(strings = { "flexible", "spaced", "compact" })
	void forcedTokensAreTheOnesTheModelWouldHaveWritten(String whitespace) {
		String spaced = "{\"first_name\": \"Ada\", \"year_of_birth\": 1815}";
		String document = whitespace.equals("compact") ? spaced.replace(" ", "") : spaced;
		Run forcing = Run.of(says(document));
		Run asking = Run.of(says(document));
		Function<Run, Request> request = (
				run) -> chat(run.tag()).schema(PERSON).constraint("whitespace", whitespace).with("logprobs", true);
		Reply forced = this.server.send(request.apply(forcing));
		Reply asked = plain.send(request.apply(asking));
		assertThat(forced.content()).isEqualTo(document);
		assertThat(forced.choice().findValuesAsString("token")).isEqualTo(asked.choice().findValuesAsString("token"));
		int count = forced.report().get("forced_tokens").intValue();
		assertThat(count).isGreaterThan(15).isEqualTo(asking.steps() - forcing.steps());
		assertThat(asked.report().get("forced_tokens").intValue()).isZero();
	}

	@Test
	void aWithheldTokenMayGrowButIsNeverSplit() {
		for (String name : List.of("Ada", "/a")) {
			Script wantsASpace = says("{\"first_name\":\"" + name + "\",\"year_of_birth\":1}")
				.then((turn) -> turn.boost("\":", turn.output().endsWith("name") ? 1000 : 0));
			Reply reply = this.server
				.send(chat(wantsASpace).schema(PERSON).constraint("whitespace", "compact").with("logprobs", true));
			assertThat(reply.choice().findValuesAsString("token")).containsSequence("name",
					name.equals("Ada") ? "\":\"" : "\":\"/");
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aClientThatLeavesFreesItsSlot(boolean streamed) throws IOException {
		Run endless = Run.of(says(" word".repeat(5000)).slowly(Duration.ofMillis(20)));
		try (Socket _ = plain.open(chat(endless.tag()).streamed(streamed))) {
			await().until(() -> endless.steps() > 0);
		}
		// The server has one slot, which the first request would hold for over a minute.
		assertThat(plain.send(chat(says("Hello"))).content()).isEqualTo("Hello");
		assertThat(endless.steps()).isLessThan(200);
	}

	@Test
	void aClientThatDoesNotReadHoldsUpNobody() throws IOException {
		Run unread = Run.of(Script.NOISE);
		Request flood = chat(unread.tag()).streamed(true)
			.with("logprobs", true)
			.with("top_logprobs", 20)
			.with("n", 4)
			.with("min_tokens", 1500)
			.with("max_tokens", 1500);
		try (Socket _ = plain.open(flood)) {
			await().atMost(Duration.ofMinutes(1)).until(() -> unread.steps() == 4 * 1500);
			assertThat(plain.send(chat(says("Hello"))).content()).isEqualTo("Hello");
		}
	}

}

package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

import dev.formwork.model.LanguageModel;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.TestBackends;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.generation.scheduler.TinyChatModels.ASSISTANT_HEADER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/**
 * Hybrids of attention and recurrence over HTTP. Every reply, with its log probabilities,
 * is compared with that of a server which reads each prompt afresh, whole and alone.
 */
@ParameterizedClass
@EnumSource(TestBackends.class)
class RecurrentSchedulerTest {

	static final List<String> HYBRIDS = List.of("qwen35-moe", "lfm2");

	private static final String SCHEMA = """
			{"type": "object", "required": ["first_name", "is_adult"], "properties": {
			  "first_name": {"type": "string", "maxLength": 6}, "is_adult": {"type": "boolean"}}}""";

	private static TestServer fresh;

	private static TestServer caching;

	@Parameter
	TestBackends backend;

	@BeforeParameterizedClassInvocation
	static void start(TestBackends backend) {
		backend.open(FloatType.F32).close();
		fresh = start(backend, "formwork.scheduler.batch-size=1", "formwork.scheduler.prefix-cache=false");
		caching = start(backend, "formwork.scheduler.prefill-chunk=24");
	}

	private static TestServer start(TestBackends backend, String... properties) {
		return TestServer.start(new TinyChatModels(backend, HYBRIDS, new AtomicInteger()), properties);
	}

	@AfterParameterizedClassInvocation(injectArguments = false)
	static void stop() {
		if (caching != null) {
			fresh.close();
			caching.close();
		}
	}

	@ParameterizedTest
	@FieldSource("HYBRIDS")
	void theSecondTurnOfAChatReadsOnlyItsNewTokens(String model) {
		Reply first = check(chat(model, "one chat", "hello there").with("logit_bias", Map.of(0, -100)));
		Reply second = check(chat(model, "one chat", "hello there", first.content(), "go on"));
		// The first turn's last token was sampled, and never read.
		assertThat(cached(second)).isEqualTo(first.usage("total_tokens") - 1);
	}

	@ParameterizedTest
	@FieldSource("HYBRIDS")
	void aReplyThatComesBackChangedIsReadFromItsHeader(String model) {
		Reply turn = check(chat(model, "an edited chat", "hi"));
		List<String> turns = new ArrayList<>(List.of("hi"));
		for (int i = 0; i < 4; i++) {
			int beforeHeader = turn.usage("prompt_tokens") - ASSISTANT_HEADER.length();
			turns.addAll(List.of("no", "and " + i));
			turn = check(chat(model, "an edited chat", turns.toArray(String[]::new)));
			assertThat(cached(turn)).isEqualTo(beforeHeader);
		}
		assertThat(cached(check(chat(model, "an edited chat", "another chat"))))
			.isEqualTo("^system:an edited chat$".length());
	}

	@ParameterizedTest
	@FieldSource("HYBRIDS")
	void aPlaceWherePromptsPartGetsASnapshot(String model) {
		String document = "a long text. ".repeat(6);
		check(chat(model, "reading", document + "who?"));
		assertThat(cached(check(chat(model, "reading", document + "is it?")))).isEqualTo("^system:reading$".length());
		assertThat(cached(check(chat(model, "reading", document + "so?"))))
			.isEqualTo(("^system:reading$^user:" + document).length());
	}

	@ParameterizedTest
	@FieldSource("HYBRIDS")
	void batchedChoicesAndForcedTokensEqualFreshOnes(String model) {
		List<Request> requests = new ArrayList<>();
		for (int i = 0; i < 6; i++) {
			Request request = chat(model, "a batch", "a shared start. ".repeat(4) + i / 2).with("n", 1 + i % 3);
			requests.add((i % 2 == 0) ? request
					: request.schema(SCHEMA)
						.constraint("describe_schema", false)
						.with("min_tokens", 0)
						.with("max_tokens", 70));
		}
		List<CompletableFuture<Reply>> replies = requests.stream().map(caching::sendAsync).toList();
		for (int i = 0; i < requests.size(); i++) {
			assertSame(replies.get(i).join(), fresh.send(requests.get(i)));
		}
		assertThat(replies.getLast().join().report().get("forced_tokens").intValue()).isPositive();
	}

	@ParameterizedTest
	@FieldSource("HYBRIDS")
	void preemptedSequencesGoOnAsFreshOnes(String model) {
		TinyChatModels models = new TinyChatModels(this.backend, List.of(model), new AtomicInteger());
		long budget;
		try (LanguageModel network = models.load(model).network()) {
			// Two sequences are admitted, and cannot both reach their ends.
			budget = network.cacheBytes(400) + network.cacheBytes(600);
		}
		Request request = chat(model, "tight", "write on").with("n", 2).with("min_tokens", 620).with("max_tokens", 620);
		try (TestServer tight = TestServer.start(models, "formwork.scheduler.kv-budget=" + budget + "B")) {
			models.tokensRead().set(0);
			Reply reply = tight.send(request);
			assertSame(reply, fresh.send(request));
			assertThat(models.tokensRead()).hasValueGreaterThan(reply.usage("total_tokens") + 300);
		}
	}

	@ParameterizedTest
	@FieldSource("HYBRIDS")
	void labelsAreScoredOnCopiesOfOneReading(String model) {
		Request request = chat(model, "labels", "a text to label. ".repeat(8))
			.schema("{\"enum\": [\"ab\", \"abc\", \"ba\", \"ca\"]}")
			.constraint("labels", "scored")
			.constraint("fields", true)
			.with("min_tokens", 0);
		TinyChatModels models = new TinyChatModels(this.backend, List.of(model), new AtomicInteger());
		try (TestServer counted = TestServer.start(models, "formwork.scheduler.prefill-chunk=24")) {
			models.tokensRead().set(0);
			Reply reply = counted.send(request);
			assertThat(probabilities(reply)).hasSize(4)
				.containsExactly(probabilities(fresh.send(request)), within(0.002));
			// The prompt and the baseline, which is shorter, are each read once.
			assertThat(models.tokensRead()).hasValueLessThan(2 * reply.usage("prompt_tokens"));
		}
	}

	@Test
	void aPromptThatHasTheModelToItselfIsReadInLargerChunks() {
		Request request = chat("lfm2", "alone", "a long text. ".repeat(40));
		TinyChatModels models = new TinyChatModels(this.backend, List.of("lfm2"), new AtomicInteger());
		try (TestServer idle = TestServer.start(models, "formwork.scheduler.prefill-chunk=24",
				"formwork.scheduler.idle-prefill-chunk=200")) {
			assertSame(idle.send(request), fresh.send(request));
			assertThat(models.longestStep()).hasValue(200);
		}
	}

	private static double[] probabilities(Reply reply) {
		return reply.report()
			.get("fields")
			.findValues("probability")
			.stream()
			.mapToDouble(JsonNode::asDouble)
			.toArray();
	}

	/** The turns alternate between the user and the assistant. */
	private static Request chat(String model, String system, String... turns) {
		List<Map<String, String>> messages = new ArrayList<>(List.of(Map.of("role", "system", "content", system)));
		for (int i = 0; i < turns.length; i++) {
			messages.add(Map.of("role", (i % 2 == 0) ? "user" : "assistant", "content", turns[i]));
		}
		return Request.chat("")
			.model(model)
			.with("messages", messages)
			.with("temperature", 1)
			.with("seed", 5)
			.with("logprobs", true)
			.with("min_tokens", 12)
			.with("max_tokens", 12);
	}

	private static Reply check(Request request) {
		Reply reply = caching.send(request);
		assertSame(reply, fresh.send(request));
		return reply;
	}

	private static void assertSame(Reply actual, Reply expected) {
		assertThat(actual.status()).as(actual.text()).isEqualTo(200);
		assertThat(actual.json().findValuesAsString("token")).isNotEmpty()
			.isEqualTo(expected.json().findValuesAsString("token"));
		assertThat(actual.logprobs()).containsExactly(expected.logprobs(), within(1e-3));
	}

	private static int cached(Reply reply) {
		return reply.usage("prompt_tokens_details/cached_tokens");
	}

}

package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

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

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/**
 * Every reply is compared with that of a server which drafts nothing. Random weights
 * cannot be guessed, so the drafts come from predictions and from repeated requests.
 */
@ParameterizedClass
@EnumSource(TestBackends.class)
class SpeculationTest {

	/** Full attention, sliding windows, experts, and both kinds of recurrence. */
	static final List<String> MODELS = List.of("llama", "gemma3", "granitemoe", "qwen35-moe", "lfm2");

	private static final String SCHEMA = """
			{"type": "object", "required": ["first_name", "kind", "sizes", "is_adult"], "additionalProperties": false,
			 "properties": {"first_name": {"type": "string", "minLength": 5, "maxLength": 9},
			  "kind": {"enum": ["abc", "abd", "other"]},
			  "sizes": {"type": "array", "minItems": 2, "maxItems": 3, "items": {"type": "integer", "maximum": 99, "minimum": 0}},
			  "is_adult": {"type": "boolean"}}}""";

	private static TestServer plain;

	private static TestServer drafting;

	@Parameter
	TestBackends backend;

	@BeforeParameterizedClassInvocation
	static void start(TestBackends backend) {
		backend.open(FloatType.F32).close();
		plain = TestServer.start(new TinyChatModels(backend, MODELS, new AtomicInteger()),
				"formwork.scheduler.speculation=false");
		drafting = TestServer.start(new TinyChatModels(backend, MODELS, new AtomicInteger()));
	}

	@AfterParameterizedClassInvocation(injectArguments = false)
	static void stop() {
		if (drafting != null) {
			plain.close();
			drafting.close();
		}
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void aPredictionThatIsPartlyWrongChangesNothing(String model) {
		int accepted = 0;
		int rejected = 0;
		for (int seed = 0; seed < 3; seed++) {
			Request request = chat(model, seed).with("min_tokens", 150).with("max_tokens", 150);
			Reply expected = plain.send(request);
			assertThat(accepted(expected)).isZero();
			// One character is replaced in every 24, and then one is left out.
			String edited = expected.content().replaceAll("(.{11}).(.{11}).", "$1#$2");
			Reply reply = drafting.send(request.with("prediction", Map.of("type", "content", "content", edited)));
			assertSame(reply, expected);
			accepted += accepted(reply);
			rejected += reply.usage("completion_tokens_details/rejected_prediction_tokens");
		}
		assertThat(accepted).isPositive();
		assertThat(rejected).isPositive();
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void documentsInABatchAreThoseWrittenWithoutDrafts(String model) {
		List<Request> requests = new ArrayList<>();
		for (int i = 0; i < 6; i++) {
			requests.add(chat(model, i).schema(SCHEMA)
				.constraint("describe_schema", false)
				.constraint("fields", i % 3 == 0)
				.constraint("whitespace", (i % 2 == 0) ? "spaced" : "flexible")
				.with("frequency_penalty", i / 10.0)
				// Some are wound down.
				.with("max_tokens", (i % 3 == 1) ? 80 : 200));
		}
		List<Reply> expected = requests.stream().map(plain::send).toList();
		int accepted = 0;
		for (int i = 0; i < requests.size(); i++) {
			Request request = requests.get(i)
				.with("prediction", Map.of("content", List.of(Map.of("text", expected.get(i).content()))));
			Reply reply = drafting.send(request);
			assertSame(reply, expected.get(i));
			accepted += accepted(reply);
		}
		assertThat(accepted).isPositive();
		List<CompletableFuture<Reply>> together = requests.stream().map(drafting::sendAsync).toList();
		for (int i = 0; i < requests.size(); i++) {
			assertSame(together.get(i).join(), expected.get(i));
		}
	}

	@Test
	void aGrammarsTextIsTheSameWithDrafts() {
		Request request = chat("llama", 3)
			.with("grammar", "root ::= sum \";\"\nsum ::= sum \" + \" [a-z]{4,9} | [0-9]{20}")
			.constraint("describe_schema", false)
			.with("max_tokens", 80);
		Reply expected = plain.send(request);
		Reply reply = drafting.send(request.with("prediction", Map.of("content", expected.content())));
		assertSame(reply, expected);
		assertThat(accepted(reply)).isPositive();
		assertThat(drafting.get("/admin/requests/" + reply.header("x-request-id")).text())
			.contains(accepted(reply) + " of them drafted", "class=\"drafted\">");
	}

	@ParameterizedTest
	@FieldSource("MODELS")
	void theNextTurnReusesNothingOfARejectedDraft(String model) {
		Request first = chat(model, 7).with("logit_bias", Map.of(0, -100))
			.with("min_tokens", 40)
			.with("max_tokens", 40);
		String written = plain.send(first).content();
		// A stop string ends the reply in the middle of a draft, which is wrong after it.
		drafting.send(first.with("prediction", Map.of("content", written.substring(0, 30) + "#".repeat(20)))
			.with("stop", written.substring(25, 30)));
		Request second = chat(model, 8).with("max_tokens", 20)
			.with("messages",
					List.of(Map.of("role", "user", "content", "text 7"),
							Map.of("role", "assistant", "content", written.substring(0, 30) + "####"),
							Map.of("role", "user", "content", "go on")));
		assertSame(drafting.send(second), plain.send(second));
	}

	@Test
	void earlierRepliesAreDraftedFromOnlyInTheirOwnPartition() {
		Request request = chat("llama", 11).schema("{\"type\": \"string\", \"minLength\": 40, \"maxLength\": 40}")
			.constraint("describe_schema", false)
			.with("max_tokens", 100);
		int own = 0;
		for (int i = 0; i < 5; i++) {
			own = accepted(drafting.send(request.with("prompt_cache_key", "one")));
		}
		assertThat(own).isGreaterThan(15);
		assertThat(accepted(drafting.send(request.with("prompt_cache_key", "another")))).isLessThan(8);
	}

	@Test
	void aPredictionOfAnotherShapeIsIgnored() {
		Request request = chat("llama", 1).with("max_tokens", 5);
		for (Object prediction : List.of(3, "text", Map.of("content", List.of(1, Map.of("text", 2))))) {
			assertSame(drafting.send(request.with("prediction", prediction)), plain.send(request));
		}
	}

	private static Request chat(String model, int seed) {
		return Request.chat("text " + seed)
			.model(model)
			.with("temperature", 1)
			.with("seed", seed)
			.with("logprobs", true);
	}

	/** MLX may round otherwise in a pass of another shape. The JVM may not. */
	private void assertSame(Reply actual, Reply expected) {
		assertThat(actual.status()).as(actual.text()).isEqualTo(200);
		assertThat(actual.content()).isEqualTo(expected.content());
		assertThat(actual.usage("completion_tokens")).isEqualTo(expected.usage("completion_tokens"));
		assertThat(actual.logprobs()).containsExactly(expected.logprobs(), within(1e-3));
		if (this.backend == TestBackends.JVM) {
			assertThat(actual.json().get("choices")).isEqualTo(expected.json().get("choices"));
		}
	}

	private static int accepted(Reply reply) {
		return reply.usage("completion_tokens_details/accepted_prediction_tokens");
	}

}

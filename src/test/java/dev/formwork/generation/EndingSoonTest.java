package dev.formwork.generation;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

import org.springframework.test.util.ReflectionTestUtils;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.spy;

/** A request that has a reason to end stops its work, whatever it was waiting for. */
class EndingSoonTest {

	private static final String WIND_DOWN = "formwork.limits.wind-down-time=300ms";

	private static final String LONG_STORY = """
			{"type": "object", "required": ["story"], "properties": {"story": {"type": "string", "minLength": 3000}}}""";

	private static final String STORY = "{\"story\":\"" + " word".repeat(1000) + "\"}";

	private static final int TOOLS = 256;

	private static final AtomicInteger SERIALS = new AtomicInteger();

	@AutoClose
	private static final TestServer PATIENT = TestServer.start(new ScriptedModels(), WIND_DOWN);

	@AutoClose
	private static final TestServer HASTY = TestServer.start(new ScriptedModels(), WIND_DOWN,
			"formwork.limits.request-time=2s");

	private static Script slowly(String text) {
		return says(text).slowly(Duration.ofMillis(50));
	}

	private static ConditionFactory soon() {
		return await().atMost(Duration.ofSeconds(30));
	}

	private static String liveId() {
		return soon().until(() -> PATIENT.get("/actuator/decoding").json().at("/requests/0/id"), JsonNode::isString)
			.asString();
	}

	private static void act(String id, String action) {
		assertThat(PATIENT.post("/actuator/decoding/" + id, "{\"action\": \"" + action + "\"}").status())
			.isEqualTo(200);
	}

	@Test
	void aLongRequiredValueOutlastsTheTimeLimitOnlyByTheTimeForWindingDown() {
		Request request = chat(slowly(STORY)).schema(LONG_STORY);
		Reply cut = HASTY.send(request);
		assertThat(cut.usage("completion_tokens")).isLessThan(60);
		assertThat(cut.fallbacks()).containsExactly("truncated /story");
		assertThat(cut.report().at("/events/0/detail").asString()).contains("request-time", "wind-down-time");

		Reply filled = HASTY.send(request.constraint("on_budget", "fill"));
		assertThat(filled.valid()).isTrue();
		assertThat(filled.fallbacks()).contains("value_filled /story");
	}

	@Test
	void finishNowGivesUpOnALongArgumentAndSaysWhy() {
		Run run = Run.of(slowly("{\"name\": \"save\", \"arguments\": " + STORY + "}"));
		CompletableFuture<Reply> pending = PATIENT
			.sendAsync(chat(run.tag()).tool("save", LONG_STORY).with("tool_choice", "required"));
		soon().until(() -> run.steps() > 5);
		act(liveId(), "finish");
		int steps = run.steps();
		Reply reply = pending.join();
		assertThat(run.steps() - steps).isLessThan(10);
		assertThat(reply.fallbacks()).containsExactly("truncated /story");
		assertThat(reply.report().at("/events/0/detail").asString()).contains("an operator", "wind-down-time");
	}

	/** Each pattern is new, and makes an automaton of thousands of states. */
	private static Request costlyTools() {
		Request request = chat(says("Hello"));
		for (int tool = 0; tool < TOOLS; tool++) {
			request = request.tool("tool" + tool,
					IntStream.range(0, 12)
						.mapToObj((key) -> "\"k%d\": {\"pattern\": \"^[ab]*a[ab]{12}%d$\"}".formatted(key,
								SERIALS.incrementAndGet()))
						.collect(Collectors.joining(",", "{\"type\": \"object\", \"properties\": {", "}}")));
		}
		return request;
	}

	private static long compiles(TestServer server) {
		return server.bean(GrammarCache.class).misses();
	}

	@Test
	void theTimeLimitEndsCompiling() {
		long before = compiles(HASTY);
		assertThat(HASTY.send(costlyTools()).error(408, "request_timeout", null)).contains("schemas", "request-time");
		assertThat(compiles(HASTY) - before).isLessThan(TOOLS);
	}

	@Test
	void aClientThatLeavesEndsCompiling() throws IOException {
		long before = compiles(PATIENT);
		String id;
		try (Socket _ = PATIENT.open(costlyTools())) {
			id = liveId();
		}
		soon().until(() -> PATIENT.get("/actuator/decoding/" + id).json().path("outcome").asString(""),
				"disconnected"::equals);
		assertThat(compiles(PATIENT) - before).isLessThan(TOOLS);
	}

	@Test
	void anOperatorEndsCompiling() {
		CompletableFuture<Reply> cancelled = PATIENT.sendAsync(costlyTools());
		act(liveId(), "cancel");
		cancelled.join().error(422, "request_cancelled", null);

		CompletableFuture<Reply> finished = PATIENT.sendAsync(costlyTools());
		act(liveId(), "finish");
		assertThat(finished.join().error(408, "request_timeout", null)).contains("an operator");
	}

	@Test
	void aChoiceThatCannotStartEndsTheEarlierOnes() {
		Run run = Run.of(slowly(STORY));
		GenerationService service = PATIENT.bean(GenerationService.class);
		ConstrainedDecodingService real = PATIENT.bean(ConstrainedDecodingService.class);
		ConstrainedDecodingService faulty = spy(real);
		doAnswer((first) -> first.callRealMethod()).doAnswer((_) -> {
			soon().until(() -> run.steps() > 1);
			throw new IllegalStateException("The second choice fails");
		}).when(faulty).newProcessor(any(), any(), anyInt(), any());
		ReflectionTestUtils.setField(service, "decoding", faulty);
		try {
			PATIENT.send(chat(run.tag()).with("n", 2)).error(500, "internal_error", null);
		}
		finally {
			ReflectionTestUtils.setField(service, "decoding", real);
		}
		int steps = run.steps();
		// A sequence that had been left running would share each of these steps.
		assertThat(PATIENT.send(chat(says(" word".repeat(20)))).usage("completion_tokens")).isGreaterThan(19);
		assertThat(run.steps() - steps).isLessThanOrEqualTo(1);
	}

}

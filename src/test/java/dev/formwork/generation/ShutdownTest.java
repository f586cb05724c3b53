package dev.formwork.generation;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What becomes of requests when the context closes, as it does on SIGTERM. */
class ShutdownTest {

	private static final String STORY = """
			{"type": "object", "required": ["story", "year"], "properties": {"story": {"type": "string"}, "year": {"type": "integer"}}}""";

	private static final String NOTE = """
			{"type": "object", "required": ["story"], "properties": {"story": {"type": "string"}}}""";

	private static final String WHOLE = "{\"story\":\"once\",\"year\":1815}";

	private static final Script RAMBLES = says("{\"story\":\"" + " word".repeat(3000) + "\",\"year\":1815}")
		.slowly(Duration.ofMillis(20));

	private static TestServer start(int batchSize, String drainTime, String closeTime) {
		return TestServer.start(new ScriptedModels(), "server.shutdown=graceful",
				"formwork.scheduler.batch-size=" + batchSize, "formwork.shutdown.drain-time=" + drainTime,
				"formwork.shutdown.close-time=" + closeTime);
	}

	private static CompletableFuture<Void> stop(TestServer server) {
		return CompletableFuture.runAsync(server::close, (task) -> Thread.ofPlatform().start(task));
	}

	private static void awaitLive(TestServer server, int requests) {
		await().until(() -> server.get("/actuator/decoding").json().get("requests").size() == requests);
	}

	@Test
	void readinessDropsNewRequestsAreSentAwayAndOpenOnesFinish() {
		TestServer server = start(1, "5m", "1m");
		CompletableFuture<Void> release = new CompletableFuture<>();
		Run held = Run.of(says(WHOLE).then((_) -> release.join()));
		CompletableFuture<Reply> running = server.sendAsync(chat(held.tag()).schema(STORY).streamed(true));
		await().until(() -> held.steps() > 0);
		CompletableFuture<Reply> waiting = server.sendAsync(chat(says(WHOLE)).schema(STORY));
		awaitLive(server, 2);

		CompletableFuture<Void> stopped = stop(server);
		await().until(() -> server.get("/actuator/health/readiness").status() == 503);
		Reply refused = await().until(() -> server.post("/v1/responses", "{}"), (reply) -> reply.status() != 400);
		assertThat(refused.error(503, "server_stopping", null)).contains("Send it again");
		assertThat(refused.header("Retry-After")).isEqualTo("1");
		assertThat(server.get("/actuator/health/liveness").status()).isEqualTo(200);
		assertThat(stopped).isNotDone();

		release.complete(null);
		for (Reply reply : new Reply[] { running.join(), waiting.join() }) {
			assertThat(reply.finishReason()).isEqualTo("stop");
			assertThat(reply.content()).isEqualTo(WHOLE);
		}
		assertThat(stopped).succeedsWithin(Duration.ofSeconds(30));
	}

	@Test
	void afterTheDrainTimeDocumentsAreWoundDownAndWhatHasNotBegunIsRefused() {
		TestServer server = start(2, "200ms", "1m");
		Run first = Run.of(RAMBLES);
		Run second = Run.of(RAMBLES);
		CompletableFuture<Reply> blocking = server.sendAsync(chat(first.tag()).schema(STORY));
		await().until(() -> first.steps() > 5);
		// Its second choice has to wait for a slot.
		CompletableFuture<Reply> streamed = server
			.sendAsync(chat(second.tag()).schema(STORY).with("n", 2).streamed(true));
		await().until(() -> second.steps() > 5);
		CompletableFuture<Reply> waiting = server.sendAsync(chat(RAMBLES).schema(STORY));
		awaitLive(server, 3);

		server.close();
		assertThat(blocking.join().content()).endsWith("\",\"year\":1815}");
		assertThat(blocking.join().fallbacks()).containsExactly("closed_early /story");
		assertThat(blocking.join().report().at("/events/0/detail").asString()).contains("the server is stopping");
		assertThat(streamed.join().json().get("choices")).hasSize(2).allSatisfy((choice) -> {
			assertThat(choice.get("finish_reason").asString()).isEqualTo("length");
			assertThat(choice.at("/constraint_report/valid").booleanValue()).isTrue();
		});
		waiting.join().error(503, "server_stopping", null);
	}

	@Test
	void withNoTimeToAskTheModelNoValueIsMadeUpUnlessTheRequestAllowsIt() {
		TestServer server = start(3, "0s", "0s");
		Run[] runs = { Run.of(RAMBLES), Run.of(RAMBLES), Run.of(RAMBLES) };
		CompletableFuture<Reply> closable = server.sendAsync(chat(runs[0].tag()).schema(NOTE));
		CompletableFuture<Reply> fillable = server
			.sendAsync(chat(runs[1].tag()).schema(STORY).constraint("on_budget", "fill"));
		CompletableFuture<Reply> neither = server.sendAsync(chat(runs[2].tag()).schema(STORY));
		for (Run run : runs) {
			await().until(() -> run.steps() > 10);
		}

		server.close();
		assertThat(closable.join().content()).endsWith("word\"}");
		assertThat(closable.join().valid()).isTrue();
		assertThat(fillable.join().fallbacks()).containsExactly("value_filled /year", "closed_early /story");
		assertThat(neither.join().finishReason()).isEqualTo("length");
		assertThat(neither.join().fallbacks()).containsExactly("truncated /story");
	}

}

package dev.formwork.generation;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** The start of a server, and the bounds on what waits in it and for how long. */
class LimitsTest {

	private static final String STORY = """
			{"type": "object", "required": ["story", "year"], "properties": {"story": {"type": "string"}, "year": {"type": "integer"}}}""";

	private static final Script RAMBLES = says("{\"story\":\"" + " word".repeat(500) + "\",\"year\":1815}");

	private static TestServer server;

	private static int readinessWhileLoading;

	private static int livenessWhileLoading;

	@BeforeAll
	static void start() {
		server = TestServer.startHeld((loading) -> {
			readinessWhileLoading = loading.get("/actuator/health/readiness").status();
			livenessWhileLoading = loading.get("/actuator/health/liveness").status();
		}, "formwork.scheduler.batch-size=1", "formwork.limits.waiting-requests=2",
				"formwork.limits.waiting-bytes=10KB", "formwork.limits.output-tokens=200",
				"formwork.limits.request-time=2s", "formwork.constraints.whitespace=compact",
				"formwork.constraints.describe-schema=false");
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	@Test
	void readinessWaitsForTheModel() {
		assertThat(readinessWhileLoading).isEqualTo(503);
		assertThat(livenessWhileLoading).isEqualTo(200);
		assertThat(server.get("/actuator/health/readiness").json().get("status").asString()).isEqualTo("UP");
		assertThat(server.get("/actuator/info").json().at("/formwork/backend").asString()).isEqualTo("jvm");
	}

	@Test
	void propertiesSetTheDefaultConstraints() {
		assertThat(server.send(chat(says("[ 1 ]")).schema("{\"const\": [1]}")).content()).isEqualTo("[1]");
	}

	@Test
	void aReplyWithNoBudgetOfItsOwnIsClosedAtTheServers() {
		Reply reply = server.send(chat(RAMBLES).schema(STORY));
		assertThat(reply.usage("completion_tokens")).isBetween(180, 200);
		assertThat(reply.content()).endsWith("word\",\"year\":1815}");
		assertThat(reply.fallbacks()).containsExactly("closed_early /story");
	}

	@Test
	void theDeadlineWindsADocumentDownAndEndsText() {
		Request slow = chat(RAMBLES.slowly(Duration.ofMillis(25))).with("max_tokens", 1000);
		Reply document = server.send(slow.schema(STORY));
		assertThat(document.finishReason()).isEqualTo("length");
		assertThat(document.content()).endsWith("\",\"year\":1815}");
		assertThat(document.report().at("/events/0/detail").asString()).contains("formwork.limits.request-time");
		Reply twoTexts = server.send(slow.with("n", 2));
		assertThat(twoTexts.json().findValuesAsString("finish_reason")).containsExactly("length", "length");
		assertThat(twoTexts.usage("completion_tokens")).isLessThan(100);
	}

	@Test
	void aFullQueueAsksClientsToComeBack() {
		CompletableFuture<Void> release = new CompletableFuture<>();
		Run holder = Run.of(says("Hello").then((turn) -> release.join()));
		CompletableFuture<Reply> running = server.sendAsync(chat(holder.tag()));
		await().until(() -> holder.steps() > 0);
		List<CompletableFuture<Reply>> others = Stream.generate(() -> server.sendAsync(chat(says("Hello"))))
			.limit(3)
			.toList();
		Reply refused = (Reply) CompletableFuture.anyOf(others.toArray(CompletableFuture[]::new)).join();
		release.complete(null);
		assertThat(refused.error(429, "queue_full", null)).contains("formwork.limits.waiting-requests");
		assertThat(refused.header("Retry-After")).isEqualTo("1");
		assertThat(refused.header("x-should-retry")).isNull();
		assertThat(others).extracting((reply) -> reply.join().status()).containsExactlyInAnyOrder(200, 200, 429);
		assertThat(running.join().status()).isEqualTo(200);
	}

	@Test
	void theBodiesOfWaitingRequestsAreBoundedAndGivenBack() {
		assertThat(server.send(chat("x".repeat(11_000))).error(429, "queue_full", null))
			.contains("formwork.limits.waiting-bytes");
		for (int i = 0; i < 4; i++) {
			assertThat(server.send(chat(says("Hello")).with("user", "x".repeat(4000))).status()).isEqualTo(200);
			assertThat(server.send(chat("x".repeat(4000)).model("none")).status()).isEqualTo(404);
		}
	}

}

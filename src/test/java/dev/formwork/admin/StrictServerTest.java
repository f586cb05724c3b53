package dev.formwork.admin;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** A server that is quick to call a request stuck, hides text and remembers little. */
class StrictServerTest {

	private static TestServer server;

	private static Reply healthWhileDownloading;

	private static String overviewWhileDownloading;

	private static int livenessWhileDownloading;

	private static String diagnosisWhileDownloading;

	@BeforeAll
	static void start() {
		AtomicReference<Held> waiting = new AtomicReference<>();
		server = TestServer.startHeld((loading) -> {
			Held held = Held.start(loading, Held.order());
			waiting.set(held);
			diagnosisWhileDownloading = held.awaitRow("/diagnosis/kind", "waiting_too_long")
				.at("/diagnosis/message")
				.asString();
			healthWhileDownloading = loading.get("/actuator/health");
			livenessWhileDownloading = loading.get("/actuator/health/liveness").status();
			overviewWhileDownloading = loading.get("/admin").text();
			assertThat(loading.get("/admin/models").text()).contains("downloading", "1.0 KB of 4.0 KB");
			assertThat(loading.get("/admin/requests/" + held.id()).text()).contains("preparing");
		}, "formwork.scheduler.batch-size=1", "formwork.admin.long-wait=300ms", "formwork.admin.silence=500ms",
				"formwork.admin.stall=1s", "formwork.admin.show-text=false", "formwork.admin.history-requests=3",
				"formwork.admin.history-events=2");
		waiting.get().close();
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	@Test
	void whatTheModelWantedIsHiddenWithAllOtherText() {
		Reply reply = server.send(Request.chat(Script.says("{\"v\":\"Samarkand\"}"))
			.schema("{\"properties\": {\"v\": {\"maxLength\": 2}}}"));
		assertThat(reply.report().at("/events/0/wanted").asString()).isEqualTo("Samarkand");
		assertThat(server.get("/actuator/fallbacks").text()).contains("value_overruled", "maxLength")
			.doesNotContain("Samarkand");
		for (String page : List.of("/admin/requests/%s", "/admin/requests/%s/fields", "/actuator/decoding/%s")) {
			assertThat(server.get(page.formatted(reply.header("x-request-id"))).text())
				.containsIgnoringCase("confidence")
				.contains("maxLength")
				.doesNotContain("Samarkand", "Sa\"", "Sa&quot;", "Sa\\");
		}
		assertThat(server.get("/actuator/prometheus").text())
			.contains("formwork_values_overruled_total{keyword=\"maxLength\"}");
	}

	@Test
	void aDownloadShowsItsProgressAndIsNoReasonToRestart() {
		assertThat(healthWhileDownloading.json().at("/components/models/status").asString())
			.isEqualTo("OUT_OF_SERVICE");
		assertThat(healthWhileDownloading.json().at("/components/models/details/plain")).isEqualTo(Request
			.json("""
					{"state": "downloading", "file": "plain/model.safetensors", "bytes_done": 1024, "bytes_total": 4096}"""));
		assertThat(overviewWhileDownloading).contains("1.0 KB of 4.0 KB");
		assertThat(diagnosisWhileDownloading).contains("for its model to load");
		assertThat(livenessWhileDownloading).isEqualTo(200);
		assertThat(server.get("/actuator/health").json().at("/components/models/details/plain/state").asString())
			.isEqualTo("ready");
	}

	@Test
	void aRequestThatWaitsTooLongCanBeFinishedFromTheQueue() {
		try (Held running = Held.start(server, Held.order())) {
			running.awaitRow("/phase", "decoding");
			try (Held waiting = Held.start(server, Held.order())) {
				waiting.awaitRow("/phase", "waiting");
				assertThat(waiting.awaitRow("/diagnosis/kind", "waiting_too_long").at("/diagnosis/advice").asString())
					.contains("batch-size");
				waiting.act("finish");
				assertThat(waiting.reply().join().content()).isEqualTo("{\"items\":[],\"total\":0}");
			}
		}
	}

	@Test
	void aModelThatHangsIsDiagnosedAndTakesHealthDown() {
		CompletableFuture<Void> release = new CompletableFuture<>();
		try (Held held = Held.start(server, Request.chat((_) -> release.join()))) {
			assertThat(held.awaitRow("/diagnosis/kind", "no_token").at("/diagnosis/advice").asString())
				.contains("has been in one step");
			Held.soon().until(() -> server.get("/actuator/health").json().get("status").asString().equals("DOWN"));
			assertThat(server.get("/actuator/health/liveness").status()).isEqualTo(503);
			held.act("cancel");
			held.reply().join().error(422, "request_cancelled", null);
		}
		finally {
			release.complete(null);
		}
		Held.soon()
			.during(Duration.ofMillis(1200))
			.until(() -> server.get("/actuator/health/liveness").status() == 200);
	}

	@Test
	void aClientThatDoesNotReadIsDiagnosed() throws IOException {
		// Log probabilities make the stream larger than any socket's buffers.
		Request request = Request.chat("Go on")
			.streamed(true)
			.with("logprobs", true)
			.with("top_logprobs", 20)
			.with("min_tokens", 3000)
			.with("max_tokens", 3000)
			.with("n", 4);
		try (Socket _ = server.open(request)) {
			Held.soon()
				.until(() -> server.get("/actuator/decoding")
					.json()
					.findValuesAsString("kind")
					.contains("client_not_reading"));
		}
		Held.soon().until(() -> server.bean(RequestBoard.class).recent().getFirst().outcome(), "disconnected"::equals);
	}

	@Test
	void promptsAndOutputsAreHidden() {
		Run run = Run.of(Held.writing("\"" + "Paris ".repeat(40), "Paris ".repeat(400)).preferring("<|im_start|>"));
		try (Held held = Held.start(server, Request.chat("a secret " + run.tag()).schema("{\"type\": \"string\"}"))) {
			held.awaitRow("/diagnosis/kind", "repetition");
			assertShowsNoText(held.id());
			held.act("finish");
			assertThat(held.reply().join().content()).contains("Paris");
			assertShowsNoText(held.id());
		}
		Reply invalid = server.send(Request.chat(Script.says("\"Paris\""))
			.streamed(false)
			.schema("{\"type\": \"string\", \"pattern\": \"^(.+)\\\\1$\"}"));
		assertThat(invalid.error(422, "output_invalid", null)).isNotBlank();
		assertThat(server.get("/actuator/decoding/" + invalid.header("x-request-id")).json().get("error").asString())
			.startsWith("Hidden");
		assertThat(server.get("/actuator/fallbacks").json().findValuesAsString("detail"))
			.allMatch((detail) -> detail.startsWith("Hidden"));
	}

	private static void assertShowsNoText(String id) {
		for (String path : List.of("/actuator/decoding", "/actuator/decoding/" + id, "/admin", "/admin/requests",
				"/admin/requests/" + id, "/admin/fallbacks")) {
			Reply page = server.get(path);
			assertThat(page.status()).as(path).isEqualTo(200);
			assertThat(page.text()).as(path).doesNotContain("Paris", "secret");
		}
	}

	@Test
	void historyIsBounded() {
		List<String> ids = Stream.generate(() -> server.send(Held.order().with("max_tokens", 2)).header("x-request-id"))
			.limit(5)
			.toList();
		RequestBoard board = server.bean(RequestBoard.class);
		assertThat(board.recent()).extracting(RequestSummary::id)
			.containsExactlyElementsOf(ids.reversed().subList(0, 3));
		assertThat(board.events(null, null)).hasSize(2);

		History byMemory = new History(100, 50_000);
		RequestDetail last = board.detail(ids.getLast()).orElseThrow();
		for (String id : ids.subList(2, 5)) {
			byMemory.add(new RequestDetail(board.detail(id).orElseThrow().summary(), null, List.of(), List.of(), 0,
					List.of(), List.of(), last.path(), "x".repeat(8000), null));
		}
		assertThat(byMemory.summaries()).extracting(RequestSummary::id).containsExactly(ids.get(4), ids.get(3));
	}

}
